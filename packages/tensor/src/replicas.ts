/**
 * A small model's ops are sequential and too short to parallelize. Graph replicas, each with a
 * separate batch, use all cores and produce identical outputs.
 */
import { availableParallelism } from 'node:os';

import type { InferenceSession, Program } from './inference-session.js';
import { type HostTensor, type HostTensors, sortTopologically, type Tensor } from './tensor.js';

/** Each replica holds a batch in memory and increases the graph's load time. */
const MAX_REPLICAS = 4;

export interface Replicas<P extends Program> {
  /** The programs to compile into the session that is passed to `run`. */
  readonly programs: readonly Program[];
  /** The number of batches that run concurrently. */
  readonly count: number;
  /** Returns the outputs of each batch. `batches` has at most `count` elements. */
  run(
    session: InferenceSession,
    batches: readonly HostTensors[],
  ): Promise<Record<keyof P, HostTensor>[]>;
}

const toReplicaName = (name: string, replicaIndex: number): string =>
  `${name} in lane ${replicaIndex}`;

function renameFeeds<T>(entries: Readonly<Record<string, T>>, replicaIndex: number): [string, T][] {
  return Object.entries(entries).map(([name, value]) => [toReplicaName(name, replicaIndex), value]);
}

/**
 * Copies `program` with renamed inputs. Nodes that depend on no input are deduplicated when the
 * graph is serialized.
 */
function createReplica(program: Program, replicaIndex: number): [string, Tensor][] {
  const copies = new Map<Tensor, Tensor>();
  const getCopy = (node: Tensor): Tensor => copies.get(node)!;
  for (const node of sortTopologically(Object.values(program))) {
    const feed = node.feed && toReplicaName(node.feed, replicaIndex);
    copies.set(node, {
      ...node,
      feed,
      inputs: node.inputs.map(getCopy),
      after: node.after?.map(getCopy),
    });
  }
  return renameFeeds(program, replicaIndex).map(([name, node]) => [name, getCopy(node)]);
}

/** Creates `count` replicas of `program`, which must not modify any variable. */
export function replicateGraph<P extends Program>(
  program: P,
  count = Math.min(availableParallelism(), MAX_REPLICAS),
): Replicas<P> {
  const runSequentially: Replicas<P>['run'] = (session, batches) =>
    Array.fromAsync(batches, (feeds) => session.runAsync(program, feeds));
  if (count === 1) return { programs: [program], count, run: runSequentially };
  const replicas = Array.from({ length: count }, (_, replicaIndex) =>
    createReplica(program, replicaIndex),
  );
  const replicatedProgram: Program = Object.fromEntries(replicas.flat());
  return {
    programs: [program, replicatedProgram],
    count,
    async run(session, batches) {
      if (batches.length < count) return runSequentially(session, batches);
      const outputs = await session.runAsync(
        replicatedProgram,
        Object.fromEntries(batches.flatMap(renameFeeds)),
      );
      return batches.map((_, replicaIndex) => {
        const replicaOutputs = Object.keys(program).map((name) => [
          name,
          outputs[toReplicaName(name, replicaIndex)],
        ]);
        return Object.fromEntries(replicaOutputs) as Record<keyof P, HostTensor>;
      });
    },
  };
}
