import { attachGradient, getTypeAttribute, native, type Tensor } from '../tensor.js';

export interface TransposeOptions {
  readonly transposeA?: boolean;
  readonly transposeB?: boolean;
}

/** Multiplies two matrices, or two batches of matrices with equal batch dimensions. */
export function matMul(
  a: Tensor,
  b: Tensor,
  { transposeA = false, transposeB = false }: TransposeOptions = {},
): Tensor {
  const [rows, columns] = [a.shape.at(transposeA ? -1 : -2)!, b.shape.at(transposeB ? -2 : -1)!];
  const isBatched = a.shape.length > 2;
  const result = native(isBatched ? 'BatchMatMulV2' : 'MatMul', [a, b], {
    shape: [...a.shape.slice(0, -2), rows, columns],
    attributes: isBatched
      ? { T: getTypeAttribute(a), adj_x: transposeA, adj_y: transposeB }
      : { T: getTypeAttribute(a), transpose_a: transposeA, transpose_b: transposeB },
  });
  return attachGradient(result, {
    operands: [a, b],
    computeGradient(dy, index) {
      if (index === 0) {
        return transposeA
          ? matMul(b, dy, { transposeA: transposeB, transposeB: true })
          : matMul(dy, b, { transposeB: !transposeB });
      }
      return transposeB
        ? matMul(dy, a, { transposeA: true, transposeB: transposeA })
        : matMul(a, dy, { transposeA: !transposeA });
    },
    runEager: (tf, x, y) => tf.matMul(x, y, transposeA, transposeB),
  });
}

/** Adds the vector `bias` to every row of `x`. */
export function addBias(x: Tensor, bias: Tensor): Tensor {
  return attachGradient(native('BiasAdd', [x, bias]), {
    operands: [x, bias],
    computeGradient: (dy, index) =>
      index === 0 ? dy : native('BiasAddGrad', [dy], { shape: bias.shape }),
    runEager: (tf, rows, vector) => tf.add(rows, vector),
  });
}
