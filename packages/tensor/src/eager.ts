/**
 * Runs a traced loss op by op in eager tfjs, with tfjs's gradients and optimizer. This is the
 * reference implementation that tests and benchmarks compare the compiled graph with; production
 * training does not use it.
 */
import type * as Tfjs from '@tensorflow/tfjs-node-gpu';

import type { AdamWSettings } from './adamw.js';
import { loadTfjs } from './runtime/load.js';
import { TYPE_CODES, variablesOf } from './session.js';
import {
  type Attribute,
  getDtype,
  type HostTensor,
  type HostTensors,
  sortTopologically,
  type Tensor,
} from './tensor.js';

export interface EagerModel extends Disposable {
  computeLossAndGradients(feeds: HostTensors): { loss: number; gradients: HostTensors };
  /** Runs one AdamW step with the compiled step's feeds. Returns the loss before the update. */
  step(feeds: HostTensors): number;
  getWeights(): HostTensors;
  close(): void;
}

interface NativeBackend {
  executeSingleOutput(op: string, attributes: unknown[], inputs: Tfjs.Tensor[]): Tfjs.Tensor;
}

/** The `type` numbers are TensorFlow's TF_AttrType. */
function toEagerAttribute([name, value]: [string, Attribute]): unknown {
  if (typeof value === 'string') return { name, type: 0, value };
  if (typeof value === 'number') return { name, type: 1, value };
  if (typeof value === 'boolean') return { name, type: 3, value };
  if ('type' in value) return { name, type: 4, value: TYPE_CODES[value.type] };
  throw new Error(`The attribute "${name}" has no eager form`);
}

export async function openEager(
  loss: Tensor,
  values: HostTensors,
  settings: AdamWSettings,
): Promise<EagerModel> {
  const tf = await loadTfjs();
  const toTfjs = (host: HostTensor): Tfjs.Tensor =>
    tf.tensor(host.data, [...host.shape], getDtype(host));
  const toHost = (tensors: Record<string, Tfjs.Tensor>): HostTensors =>
    Object.fromEntries(
      Object.entries(tensors).map(([name, t]) => [
        name,
        { shape: t.shape, data: t.dataSync() as Float32Array },
      ]),
    );
  const variables = variablesOf([{ loss }]);
  const weights = Object.fromEntries(
    variables.map(({ name, trainable }) => [
      name,
      tf.tidy(() => tf.variable(toTfjs(values[name]!), trainable, name)),
    ]),
  );
  const getOperands = (node: Tensor): readonly Tensor[] =>
    node.variable ? [] : (node.derivation?.operands ?? node.inputs);
  const order = sortTopologically([loss], getOperands);

  function evaluateNode(node: Tensor, operands: Tfjs.Tensor[], feeds: HostTensors): Tfjs.Tensor {
    const { value } = node.attributes;
    if (node.variable) return weights[node.variable.name]!;
    if (node.feed) return toTfjs(feeds[node.feed]!);
    if (typeof value === 'object' && 'tensor' in value) return toTfjs(value.tensor);
    if (node.derivation) return node.derivation.runEager(tf, ...operands);
    const attributes = Object.entries(node.attributes).map(toEagerAttribute);
    const backend = tf.backend() as unknown as NativeBackend;
    return backend.executeSingleOutput(node.op, attributes, operands);
  }

  const computeGradients = (feeds: HostTensors): ReturnType<typeof tf.variableGrads> =>
    tf.variableGrads(
      () => {
        const results = new Map<Tensor, Tfjs.Tensor>();
        for (const node of order) {
          results.set(
            node,
            evaluateNode(
              node,
              getOperands(node).map((x) => results.get(x)!),
              feeds,
            ),
          );
        }
        return results.get(loss)!.asScalar();
      },
      Object.values(weights).filter(({ trainable }) => trainable),
    );

  const adam = tf.train.adam(0, settings.beta1, settings.beta2, settings.epsilon);
  function closeModel(): void {
    adam.dispose();
    tf.dispose(weights);
  }
  return {
    computeLossAndGradients(feeds) {
      const { value, grads } = computeGradients(feeds);
      const result = { loss: value.arraySync(), gradients: toHost(grads) };
      tf.dispose([value, grads]);
      return result;
    },
    step: (feeds) =>
      tf.tidy(() => {
        const learningRate = feeds.learningRate!.data[0]!;
        const { value, grads } = computeGradients(feeds);
        const norm = tf.sqrt(tf.addN(Object.values(grads).map((grad) => grad.square().sum())));
        const clip = tf.div(settings.clipNorm, norm.maximum(settings.clipNorm));
        for (const { name, decays } of variables.filter((variable) => variable.name in grads)) {
          const weight = weights[name]!;
          grads[name] = grads[name]!.mul(clip);
          if (decays || settings.decayVectors)
            weight.assign(weight.mul(1 - learningRate * settings.weightDecay));
        }
        Object.assign(adam, { learningRate });
        adam.applyGradients(Object.entries(grads).map(([name, tensor]) => ({ name, tensor })));
        return value.arraySync();
      }),
    getWeights: () => toHost(weights),
    close: closeModel,
    [Symbol.dispose]: closeModel,
  };
}
