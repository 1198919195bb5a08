import { add, ANY, gather, input, multiply, reshape, size, type Tensor } from '@slotflow/tensor';

/** Declares the int32 vector input `name`, which a packed batch feeds. */
export function declareIntegerInput(name: string): Tensor {
  return input(name, 'int32', [ANY]);
}

/** Returns `matrix[row, column]`, broadcasting the indices `row` and `column` together. */
export function gatherElements(matrix: Tensor, row: Tensor, column: Tensor): Tensor {
  return gather(reshape(matrix, [ANY]), add(multiply(row, size(matrix, 1)), column));
}
