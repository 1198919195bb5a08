import {
  addBias,
  filled,
  gather,
  matMul,
  multiply,
  standardize,
  type Tensor,
  uniformInitializer,
  weight,
} from '@slotflow/tensor';

export interface DenseOptions {
  /** Whether to add a bias. Defaults to true. */
  readonly bias?: boolean;
}

/** A linear layer that maps `x`, `[rows, in]`, to `[rows, width]`. */
export function dense(
  name: string,
  x: Tensor,
  width: number,
  { bias = true }: DenseOptions = {},
): Tensor {
  const fanIn = x.shape[1]!;
  const y = matMul(
    x,
    weight(`${name}.weight`, [fanIn, width], uniformInitializer(1 / Math.sqrt(3 * fanIn))),
  );
  return bias ? addBias(y, weight(`${name}.bias`, [width], filled(0))) : y;
}

export function createEmbeddingTable(
  name: string,
  rows: number,
  width: number,
  deviation = 0.3,
): Tensor {
  return weight(name, [rows, width], uniformInitializer(deviation));
}

export function embed(name: string, ids: Tensor, rows: number, width: number): Tensor {
  return gather(createEmbeddingTable(name, rows, width), ids);
}

export function layerNorm(name: string, x: Tensor, epsilon: number): Tensor {
  const width = [x.shape[1]!];
  const scaled = multiply(standardize(x, epsilon), weight(`${name}.weight`, width, filled(1)));
  return addBias(scaled, weight(`${name}.bias`, width, filled(0)));
}
