import {
  add,
  ANY,
  cast,
  constant,
  cos,
  expand,
  matMul,
  multiply,
  reshape,
  sin,
  type Tensor,
} from '@slotflow/tensor';

const BASE = 10_000;

/**
 * Returns a function that applies rotary position embeddings: it rotates each pair of a head's
 * columns by an angle proportional to `position`.
 */
export function createRotaryEmbedding(
  position: Tensor,
  width: number,
  heads: number,
): (x: Tensor) => Tensor {
  const headWidth = width / heads;
  const frequencies = Float32Array.from(
    { length: width },
    (_, i) => BASE ** (-((i % headWidth) & ~1) / headWidth),
  );
  const angles = matMul(
    expand(cast(position, 'float32'), 1),
    constant({ shape: [1, width], data: frequencies }),
  );
  const [cosines, sines] = [cos(angles), sin(angles)];
  // Maps (a, b) to (-b, a). On a CPU, a small matrix product is faster than slicing and
  // concatenating columns.
  const rotationData = new Float32Array(headWidth * headWidth);
  for (let i = 0; i < headWidth; i++) rotationData[i * headWidth + (i ^ 1)] = i % 2 ? -1 : 1;
  const rotation = constant({ shape: [headWidth, headWidth], data: rotationData });
  return (x) => {
    const rotated = reshape(matMul(reshape(x, [ANY, headWidth]), rotation), [ANY, width]);
    return add(multiply(x, cosines), multiply(rotated, sines));
  };
}
