/**
 * A Tensor is a symbolic node of a TensorFlow graph, and holds no data. Running a model's code on
 * inputs and weights traces its graph; dimensions marked ANY are dynamic, so one trace supports
 * every batch shape.
 */
import type { Random } from '@slotflow/core';
import type * as Tfjs from '@tensorflow/tfjs-node-gpu';

/** A dynamic dimension, whose size is known only at run time. Such an axis never broadcasts. */
export const ANY = -1;

export type DType = 'float32' | 'int32' | 'int64' | 'bool' | 'resource';
export type Shape = readonly number[];

/** Tensor data in host memory. */
export interface HostTensor {
  readonly shape: Shape;
  readonly data: Float32Array | Int32Array;
}
export type HostTensors = Readonly<Record<string, HostTensor>>;

/** An op attribute. A `number` is serialized as an integer attribute. */
export type Attribute =
  | number
  | boolean
  | string
  | { readonly type: DType }
  | { readonly shape: Shape }
  | { readonly tensor: HostTensor };

export type Initializer = (size: number, random: Random) => Float32Array;

export interface Variable {
  readonly name: string;
  readonly shape: Shape;
  readonly initial: Initializer;
  /**
   * A `weight` is a model parameter, and `optimizer` state is needed only to resume training. A
   * `cache` persists values between runs, and is never saved.
   */
  readonly role: 'weight' | 'optimizer' | 'cache';
  readonly trainable: boolean;
  readonly decays: boolean;
}

/**
 * The operands and the gradient function of a differentiable op, which may consist of several
 * native ops.
 */
export interface Derivation {
  readonly operands: readonly Tensor[];
  /**
   * Returns the gradient for operand `index` from the `upstream` gradient. Called only for operands
   * that depend on a trainable weight.
   */
  computeGradient(upstream: Tensor, index: number): Tensor;
  /**
   * Computes the same result with tfjs ops, whose automatic gradient is the reference for
   * `computeGradient`.
   */
  runEager(tf: typeof Tfjs, ...operands: Tfjs.Tensor[]): Tfjs.Tensor;
}

export interface Tensor {
  /** The name of a TensorFlow op. */
  readonly op: string;
  readonly inputs: readonly Tensor[];
  readonly attributes: Readonly<Record<string, Attribute>>;
  readonly dtype: DType;
  readonly shape: Shape;
  /** The output index, for an op with multiple outputs. */
  readonly output?: number;
  /** Control dependencies: nodes that must run before this node. */
  readonly after?: readonly Tensor[];
  /** The name under which an input is fed. */
  readonly feed?: string;
  /** Set on a variable's handle and on its value. */
  readonly variable?: Variable;
  readonly derivation?: Derivation;
}

export interface NativeOptions {
  /** Default: the dtype of the first input. */
  readonly dtype?: DType;
  /** Default: the shape of the first input. */
  readonly shape?: Shape;
  /** Default: `T`, the first input's type. */
  readonly attributes?: Tensor['attributes'];
  readonly after?: readonly Tensor[];
}

/**
 * Creates a single-output TensorFlow op. The result is non-differentiable without `attachGradient`.
 */
export function native(op: string, inputs: readonly Tensor[], options: NativeOptions = {}): Tensor {
  const first = inputs[0];
  return {
    op,
    inputs,
    attributes: options.attributes ?? { T: getTypeAttribute(first!) },
    dtype: options.dtype ?? first!.dtype,
    shape: options.shape ?? first!.shape,
    after: options.after,
  };
}

/** Returns output number `output` of a multi-output op. The op runs once for all of its outputs. */
export function getOutput(node: Tensor, output: number, shape: Shape): Tensor {
  return native('Identity', [{ ...node, output, shape }]);
}

export function getTypeAttribute(tensor: Tensor): { type: DType } {
  return { type: tensor.dtype };
}

/**
 * Attaches a gradient function to a result. The result is created first, so the gradient may use
 * it.
 */
export function attachGradient(result: Tensor, derivation: Derivation): Tensor {
  return Object.assign(result, { derivation });
}

export function getDtype({ data }: HostTensor): 'float32' | 'int32' {
  return data instanceof Float32Array ? 'float32' : 'int32';
}

export function getElementCount(shape: Shape): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function constant(tensor: HostTensor): Tensor {
  const dtype = getDtype(tensor);
  const attributes = { dtype: { type: dtype }, value: { tensor } };
  return native('Const', [], { dtype, shape: tensor.shape, attributes });
}

export function scalar(value: number, dtype: DType = 'float32'): Tensor {
  return constant({ shape: [], data: (dtype === 'int32' ? Int32Array : Float32Array).of(value) });
}

/** Creates a constant vector. A plain array is converted to int32. */
export function vector(values: readonly number[] | Int32Array | Float32Array): Tensor {
  const data = values instanceof Float32Array ? values : Int32Array.from(values);
  return constant({ shape: [data.length], data });
}

/**
 * Creates a placeholder that is fed by `name` on every run. Placeholders with the same name are
 * merged.
 */
export function input(name: string, dtype: 'float32' | 'int32', shape: Shape): Tensor {
  const attributes = { dtype: { type: dtype }, shape: { shape } };
  return { ...native('Placeholder', [], { dtype, shape, attributes }), feed: name };
}

/** Returns `roots` and their transitive dependencies, with each node after its dependencies. */
export function sortTopologically(
  roots: readonly Tensor[],
  getDependencies = (node: Tensor): readonly Tensor[] => [...node.inputs, ...(node.after ?? [])],
): Tensor[] {
  const order: Tensor[] = [];
  const visited = new Set<Tensor>();
  const stack = roots.map((node) => ({ node, expanded: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.expanded) order.push(top.node);
    if (visited.has(top.node)) continue;
    visited.add(top.node);
    stack.push({ node: top.node, expanded: true });
    for (const node of getDependencies(top.node)) stack.push({ node, expanded: false });
  }
  return order;
}
