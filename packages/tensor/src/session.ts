/**
 * A Session owns one native TensorFlow session: its compiled programs and their variables, which
 * stay on the device between runs. Every other native tensor is freed before `run` returns.
 */
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';

import { createRandom } from '@slotflow/core';

import type { InferenceSession, Program } from './inference-session.js';
import { groupDependencies } from './ops/non-differentiable.js';
import { loadRuntime, type Runtime, type RuntimeOptions } from './runtime/load.js';
import { formatSavedModel, TAG } from './saved-model.js';
import {
  getDtype,
  getElementCount,
  type HostTensor,
  type HostTensors,
  input,
  native,
  sortTopologically,
  type Tensor,
  type Variable,
} from './tensor.js';
import { readVariable, updateVariable } from './variable.js';

export interface Session extends InferenceSession, Disposable {
  readonly device: Runtime['device'];
  readonly variables: readonly Variable[];
  /** The synchronous form of `runAsync`, which training uses. */
  run<P extends Program>(program: P, feeds: HostTensors): Record<keyof P, HostTensor>;
  /** Returns the values of the model's weights, or of the listed variables. */
  read(selection: 'weights' | readonly Variable[]): HostTensors;
  /**
   * Sets every variable, or those in `subset`. Throws if a value is missing or has a different
   * shape.
   */
  write(values: HostTensors, subset?: readonly Variable[]): void;
  /** Frees the graph and its variables. Idempotent. */
  close(): void;
}

/** The feed names of one program, and the graph endpoints of its inputs and outputs. */
interface CallSignature {
  readonly feedNames: readonly string[];
  readonly inputEndpoints: string;
  readonly outputEndpoints: string;
}

const MAX_NARROW_WIDTH = 256;
/**
 * A GPU needs larger batches for full utilization. Memory use is proportional to the factor, so the
 * factor is small.
 */
const BUDGET_FACTORS = { cpu: 1, gpu: 4 };

/** TensorFlow's DataType enum values. */
export const TYPE_CODES = { float32: 1, int32: 3, int64: 9, bool: 10, resource: 20 } as const;

export function variablesOf(programs: readonly Program[]): Variable[] {
  const nodes = sortTopologically(programs.flatMap((program) => Object.values(program)));
  const byName = new Map(
    nodes.flatMap(({ variable: v }) => (v && v.role !== 'cache' ? [[v.name, v] as const] : [])),
  );
  return [...byName.keys()].sort().map((name) => byName.get(name)!);
}

/**
 * Returns initial values: the overrides, or else values determined by the seed and the variable
 * name.
 */
export function initialValues(
  variables: readonly Variable[],
  seed: number,
  overrides: HostTensors = {},
): HostTensors {
  return Object.fromEntries(
    variables.map(({ name, shape, initial }) => [
      name,
      overrides[name] ?? { shape, data: initial(getElementCount(shape), createRandom(seed, name)) },
    ]),
  );
}

/**
 * A narrow model's ops are too short for intra-op parallelism, so inter-op parallelism is faster.
 */
function getOpThreadCount(variables: readonly Variable[]): number | undefined {
  const isWide = variables.some(
    ({ shape }) => shape.length > 1 && Math.min(...shape) > MAX_NARROW_WIDTH,
  );
  return isWide ? undefined : Math.ceil(availableParallelism() / 4);
}

export function createVariableWriter(variable: Variable): Tensor {
  // Without the copy, the variable would retain the JavaScript buffer and release it from another
  // thread.
  const value = native('DeepCopy', [input(`variable ${variable.name}`, 'float32', variable.shape)]);
  return groupDependencies([updateVariable('AssignVariableOp', variable, value)]);
}

/** Compiles programs into one graph, in which they share their weights. Call `write` first. */
export async function compile(
  programs: readonly Program[],
  options?: RuntimeOptions,
): Promise<Session> {
  const variables = variablesOf(programs);
  const { binding, device } = await loadRuntime({
    opThreads: getOpThreadCount(variables),
    ...options,
  });
  const createVariableProgram = (
    createNode: (variable: Variable) => Tensor,
    selectedVariables = variables as readonly Variable[],
  ): Program =>
    Object.fromEntries(selectedVariables.map((variable) => [variable.name, createNode(variable)]));
  const [readers, writers] = [
    createVariableProgram(readVariable),
    createVariableProgram(createVariableWriter),
  ];

  const allPrograms = [...programs, readers, writers];
  const { text, names } = formatSavedModel(
    sortTopologically(allPrograms.flatMap((program) => Object.values(program))),
  );
  await using directory = await mkdtempDisposable(join(tmpdir(), 'slotflow-graph-'));
  await writeFile(join(directory.path, 'saved_model.pbtxt'), text);
  const id = binding.loadSavedModel(directory.path, TAG);
  let isClosed = false;

  const getEndpoints = (nodes: readonly Tensor[]): string =>
    nodes.map((node) => `${names.get(node)}:0`).join();
  function createCall(program: Program): CallSignature {
    const outputs = Object.values(program);
    const inputNodes = new Map(
      sortTopologically(outputs).flatMap((n) => (n.feed ? [[n.feed, n] as const] : [])),
    );
    return {
      feedNames: [...inputNodes.keys()],
      inputEndpoints: getEndpoints([...inputNodes.values()]),
      outputEndpoints: getEndpoints(outputs),
    };
  }
  const calls = new Map(programs.map((program) => [program, createCall(program)]));

  function executeProgram<P extends Program>(
    program: P,
    feeds: HostTensors,
    call = createCall(program),
  ): Record<keyof P, HostTensor> {
    if (isClosed) throw new Error('The session is closed');
    const tensorIds: number[] = [];
    try {
      for (const name of call.feedNames) {
        const feed = feeds[name];
        if (!feed) throw new Error(`The input "${name}" was not fed`);
        tensorIds.push(binding.createTensor(feed.shape, TYPE_CODES[getDtype(feed)], feed.data));
      }
      const results = binding.runSavedModel(
        id,
        [...tensorIds],
        call.inputEndpoints,
        call.outputEndpoints,
      );
      tensorIds.push(...results.map((result) => result.id));
      const outputEntries = Object.keys(program).map((name, index) => {
        const result = results[index]!;
        return [name, { shape: result.shape, data: binding.tensorDataSync(result.id) }];
      });
      return Object.fromEntries(outputEntries) as Record<keyof P, HostTensor>;
    } finally {
      for (const tensor of tensorIds) binding.deleteTensor(tensor);
    }
  }

  const run: Session['run'] = (program, feeds) => {
    const call = calls.get(program);
    if (!call) throw new Error('That program was not compiled into this session');
    return executeProgram(program, feeds, call);
  };

  function closeSession(): void {
    if (!isClosed) binding.deleteSavedModel(id);
    isClosed = true;
  }

  return {
    device,
    budgetFactor: BUDGET_FACTORS[device],
    variables,
    run,
    runAsync: async (program, feeds) => run(program, feeds),
    read(selection) {
      const selectedVariables =
        selection === 'weights' ? variables.filter(({ role }) => role === 'weight') : selection;
      return executeProgram(
        createVariableProgram(({ name }) => readers[name]!, selectedVariables),
        {},
      );
    },
    write(values, subset = variables) {
      const mismatched = subset.find(
        ({ name, shape }) => values[name]?.shape.join() !== shape.join(),
      );
      if (mismatched)
        throw new RangeError(`no weight "${mismatched.name}" of shape [${mismatched.shape}]`);
      if (subset.length === 0) return;
      executeProgram(
        createVariableProgram(({ name }) => writers[name]!, subset),
        Object.fromEntries(subset.map(({ name }) => [`variable ${name}`, values[name]!])),
      );
    },
    close: closeSession,
    [Symbol.dispose]: closeSession,
  };
}

/**
 * Compiles `programs` and writes `weights`. Throws a `RangeError` for a missing weight or a shape
 * mismatch.
 */
export async function compileWithWeights(
  programs: readonly Program[],
  weights: HostTensors,
  options?: RuntimeOptions,
): Promise<Session> {
  using cleanup = new DisposableStack();
  const session = cleanup.use(await compile(programs, options));
  session.write(weights);
  cleanup.move();
  return session;
}
