export { type AdamWSettings, adamWStep, stepFeeds, type StepValues, type Tuning } from './adamw.js';
export { type EagerModel, openEager } from './eager.js';
export { computeGradients, type WeightGradient } from './gradients.js';
export type { InferenceSession, Program } from './inference-session.js';
export {
  hashTensors,
  isFiniteTensor,
  readModelWeights,
  writeModelWeights,
} from './model-weights.js';
export {
  add,
  argMax,
  atLeast,
  atMost,
  divide,
  exp,
  floorDivide,
  gelu,
  log,
  multiply,
  reduceMax,
  relu,
  sigmoid,
  softplus,
  sqrt,
  subtract,
  sum,
  where,
} from './ops/arithmetic.js';
export { attention } from './ops/attention.js';
export { createDropout, createDropoutFactory, type Dropout } from './ops/dropout.js';
export { lstm } from './ops/lstm.js';
export { addBias, matMul } from './ops/matrix.js';
export {
  cos,
  cumsum,
  groupDependencies,
  invertPermutation,
  onesLike,
  scatterRows,
  sin,
  zerosLike,
} from './ops/non-differentiable.js';
export { logSoftmax, rmsNorm, rowSum, standardize } from './ops/normalize.js';
export { segmentLogSumExp, segmentMax } from './ops/segments.js';
export { exclusiveCumsum, nonzero, rowMax } from './ops/select.js';
export {
  cast,
  concat,
  expand,
  fill,
  gather,
  range,
  reshape,
  segmentSum,
  type Size,
  size,
  sizes,
  transpose,
} from './ops/shape.js';
export { type Replicas, replicateGraph } from './replicas.js';
export { diagnose, type Diagnosis } from './runtime/diagnose.js';
export {
  type DeviceChoice,
  loadRuntime,
  type Runtime,
  type RuntimeOptions,
} from './runtime/load.js';
export {
  CorruptFileError,
  describeSafetensors,
  readSafetensors,
  type Safetensors,
  writeSafetensors,
} from './safetensors.js';
export {
  compile,
  compileWithWeights,
  initialValues,
  type Session,
  variablesOf,
} from './session.js';
export {
  ANY,
  constant,
  type HostTensor,
  type HostTensors,
  type Initializer,
  input,
  native,
  scalar,
  type Shape,
  type Tensor,
  type Variable,
  vector,
} from './tensor.js';
export { type Cache, cache, filled, uniformInitializer, weight } from './variable.js';
