import type { HostTensor, HostTensors, Tensor } from './tensor.js';

/** The output tensors of one graph execution, by name. */
export type Program = Readonly<Record<string, Tensor>>;

/** The interface between decoders and the backend that holds a model's weights. */
export interface InferenceSession {
  /** The factor by which to scale a prediction batch size that was chosen for a CPU. */
  readonly budgetFactor: number;
  /**
   * Runs one of the compiled programs, and ignores the `feeds` that it does not use. The buffers of
   * `feeds` must not change until the promise settles. Other callers' runs may execute between two
   * calls, so a caller that keeps state in `cache` variables needs exclusive use of them.
   */
  runAsync<P extends Program>(program: P, feeds: HostTensors): Promise<Record<keyof P, HostTensor>>;
}
