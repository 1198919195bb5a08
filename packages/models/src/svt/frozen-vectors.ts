/**
 * The embeddings of slots and values. The pretrained encoder computes them once, and they are saved
 * as weights.
 */
import type { Ontology } from '@slotflow/label';
import { formatSlotText, formatValueText } from '@slotflow/pack';
import { filled, type HostTensor, type HostTensors, type Tensor, weight } from '@slotflow/tensor';
import { CholeskyDecomposition, inverse, Matrix } from 'ml-matrix';

import { encodeTexts } from '../bert/sequences.js';
import type { SvtPacking, SvtSettings } from './settings.js';

/**
 * The fraction of the mean variance that is added to each variance, so that whitening does not
 * amplify noise.
 */
const SHRINKAGE = 0.02;

/** The text of each row of the two embedding tables. */
export type VectorTexts = Readonly<Record<'slots' | 'values', readonly string[]>>;

export function getVectorTexts({ slots }: Ontology, { candidates }: SvtPacking): VectorTexts {
  return {
    slots: slots.map(formatSlotText),
    values: [...new Set(candidates.flat().map(formatValueText))],
  };
}

export function createVectorTable(
  name: keyof VectorTexts,
  texts: VectorTexts,
  width: number,
): Tensor {
  return weight(name, [texts[name].length, width], filled(0), { trainable: false });
}

/**
 * Whitens the rows and scales each to a mean square of 1. Without whitening, a pretrained encoder
 * embeds 10:15 and 10:45 too closely for distance matching to distinguish them.
 */
export function whitenVectors({ shape, data }: HostTensor): HostTensor {
  const [rows, width] = shape as [number, number];
  const x = Matrix.from1DArray(rows, width, data).center('column');
  const scatter = x.transpose().mmul(x);
  // Identical rows have zero variance, so the shrinkage falls back to 1.
  scatter.add(Matrix.eye(width).mul((SHRINKAGE * scatter.trace()) / width || 1));
  const root = new CholeskyDecomposition(scatter).lowerTriangularMatrix;
  const whitened = x.mmul(inverse(root).transpose()).to2DArray();
  const scaled = whitened.flatMap((row) => {
    const scale = Math.sqrt(width) / (Math.hypot(...row) || 1);
    return row.map((value) => value * scale);
  });
  return { shape, data: Float32Array.from(scaled) };
}

export async function encodeVectors(
  { bert }: SvtPacking,
  { slots, values }: VectorTexts,
  kind: SvtSettings['vectors'],
): Promise<HostTensors> {
  const { width } = bert.sizes;
  const embeddings = await encodeTexts(
    bert,
    [...slots, ...values],
    kind === 'first' ? 'first' : 'mean',
  );
  const sliceTable = (start: number, rows: number): HostTensor => {
    const raw = {
      shape: [rows, width],
      data: embeddings.data.slice(start * width, (start + rows) * width),
    };
    return kind === 'first' ? raw : whitenVectors(raw);
  };
  return { slots: sliceTable(0, slots.length), values: sliceTable(slots.length, values.length) };
}
