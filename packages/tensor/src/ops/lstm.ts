import { attachGradient, getOutput, getTypeAttribute, native, type Tensor } from '../tensor.js';
import { fill, size, toSizeScalar } from './shape.js';

/** BlockLSTMV2 outputs the gates and cell states first, and the hidden states last. */
const OUTPUT_COUNT = 7;
/** The BlockLSTMGradV2 output indices of the input, matrix and bias gradients. */
const GRADIENT_OUTPUTS = [0, 3, 7];

/**
 * An LSTM with a zero initial state, which maps `[steps, sequences, in]` to `[steps, sequences,
 * width]`. `matrix` is `[in + width, 4 × width]`, with the gates in the order input, forget, cell,
 * output.
 */
export function lstm(x: Tensor, matrix: Tensor, bias: Tensor): Tensor {
  const width = bias.shape[0]! / 4;
  const steps = native('Cast', [toSizeScalar(size(x, 0))], {
    dtype: 'int64',
    attributes: { SrcT: { type: 'int32' }, DstT: { type: 'int64' } },
  });
  const [initialState, peephole] = [fill([size(x, 1), width], 0), fill([width], 0)];
  const inputs = [steps, x, initialState, initialState, matrix, peephole, peephole, peephole, bias];
  const options = { dtype: x.dtype, attributes: { T: getTypeAttribute(x), use_peephole: false } };
  const forward = native('BlockLSTMV2', inputs, options);
  const states = Array.from({ length: OUTPUT_COUNT }, (_, index) =>
    getOutput(forward, index, x.shape.with(2, width)),
  );
  const operands = [x, matrix, bias];
  return attachGradient(states.at(-1)!, {
    operands,
    computeGradient(dy, index) {
      const gradientInputs = [...inputs, ...states, native('ZerosLike', [dy]), dy];
      const backward = native('BlockLSTMGradV2', gradientInputs, options);
      return getOutput(backward, GRADIENT_OUTPUTS[index]!, operands[index]!.shape);
    },
    runEager(tf, values, weights, biases) {
      let [cell, hidden] = [
        tf.zeros([values.shape[1]!, width]),
        tf.zeros([values.shape[1]!, width]),
      ];
      return tf.stack(
        tf.unstack(values).map((step) => {
          const gates = tf.matMul(tf.concat([step, hidden], 1), weights).add(biases);
          const [inputGate, forgetGate, cellInput, outputGate] = tf.split(gates, 4, 1);
          cell = forgetGate!.sigmoid().mul(cell).add(inputGate!.sigmoid().mul(cellInput!.tanh()));
          return (hidden = outputGate!.sigmoid().mul(cell.tanh()));
        }),
      );
    },
  });
}
