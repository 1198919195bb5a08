/** Runs a stage on a worker thread. Batches are sent on request, as Arrow IPC bytes. */
import { on } from 'node:events';
import { MessageChannel, type MessagePort, parentPort, Worker } from 'node:worker_threads';

import type { RecordBatch } from 'apache-arrow';

import { arrow } from '#platform';

import { InputError, type InputProblem } from './errors.js';
import { createSource, type OpenOptions, type Source, type Stage } from './source.js';
import type { Batch } from './table.js';

/** A serialized error, because not every error can be cloned. */
interface SerializedError {
  readonly message: string;
  readonly stack: string | undefined;
  readonly problem: InputProblem | undefined;
}

type Message = { bytes: Uint8Array } | { done: true } | { failure: SerializedError };

interface Pass extends Pick<OpenOptions, 'epoch'> {
  readonly input: MessagePort;
  readonly output: MessagePort;
}

/**
 * Responds to each request on `port` with the next batch, until the stream ends or the port closes.
 * Returns the stream's error, if any.
 */
async function sendBatches(
  port: MessagePort,
  batches: AsyncIterable<RecordBatch>,
): Promise<unknown> {
  const postMessage = (message: Message): void => port.postMessage(message);
  const requests = on(port, 'message', { close: ['close'] });
  try {
    for await (const batch of batches) {
      if ((await requests.next()).done) return;
      postMessage({ bytes: arrow().tableToIPC(new (arrow().Table)(batch)) });
    }
    postMessage({ done: true });
  } catch (error) {
    const { message, stack } = error instanceof Error ? error : new Error(String(error));
    postMessage({
      failure: { message, stack, problem: error instanceof InputError ? error.problem : undefined },
    });
    return error;
  } finally {
    await requests.return?.();
  }
}

/** Yields the batches from `sendBatches`, keeping `prefetchCount` requests pending. */
async function* receiveBatches(
  port: MessagePort,
  prefetchCount: number,
): AsyncGenerator<RecordBatch> {
  try {
    const messages = on(port, 'message', { close: ['close'] }) as AsyncIterable<[Message]>;
    for (let i = 0; i < prefetchCount; i++) port.postMessage(null);
    for await (const [message] of messages) {
      if ('done' in message) return;
      if ('failure' in message) {
        const { problem, ...errorFields } = message.failure;
        throw problem ? new InputError(problem) : Object.assign(new Error(), errorFields);
      }
      port.postMessage(null);
      yield arrow().tableFromIPC(message.bytes).batches[0]!;
    }
    throw new Error('The message port closed before the stream ended');
  } finally {
    port.close();
  }
}

export interface WorkerStage<In, Out> {
  readonly stage: Stage<Batch<In>, Batch<Out>>;
  close(): Promise<void>;
}

/**
 * Starts a worker for `module`, which must call `serveStage`. The stage preserves order and
 * prefetches at most `prefetchCount` batches.
 */
export function startWorkerStage<In, Out>(
  module: URL,
  workerData: unknown,
  prefetchCount = 16,
): WorkerStage<In, Out> {
  const worker = new Worker(module, { workerData, execArgv: [] });
  let workerError: unknown;
  worker.on('error', (error) => (workerError = error));
  const applyStage = (source: Source<Batch<In>>): Source<Batch<Out>> =>
    createSource(async function* (options) {
      if (workerError) throw workerError;
      const [input, output] = [new MessageChannel(), new MessageChannel()];
      const pass: Pass = { epoch: options.epoch, input: input.port2, output: output.port2 };
      worker.postMessage(pass, [input.port2, output.port2]);
      const sending = sendBatches(input.port1, source.open(options));
      try {
        yield* receiveBatches(output.port1, prefetchCount);
      } catch (error) {
        input.port1.close();
        // Prefer the source's original error, which retains its class and code.
        throw workerError ?? (await sending) ?? error;
      } finally {
        input.port1.close();
        await sending;
      }
    });
  return { stage: applyStage, close: async () => void (await worker.terminate()) };
}

/** In a worker's module: applies `stage` to each pass that the parent opens. */
export function serveStage<In, Out>(applyStage: Stage<Batch<In>, Batch<Out>>): void {
  parentPort!.on('message', ({ epoch, input, output }: Pass) => {
    const source = createSource<Batch<In>>(() => receiveBatches(input, 2));
    void sendBatches(output, applyStage(source).open({ epoch }));
  });
}
