/** Generates each round's trees, and converts them to states and acts. */
import { getRounds, toSlotKey } from '@slotflow/core';
import type { Ontology } from '@slotflow/label';
import {
  createSamples,
  groupByBudget,
  type Query,
  type Restorer,
  type Sample,
  type Task,
} from '@slotflow/pack';

import type { DecodingPrograms } from '../../edc/graphs.js';
import type { DecodedRound, Network } from '../../tracker.js';
import { dropUngroundedValues } from '../sensitive-values.js';
import { type DecodedTree, decodeTrees, type TreeDecodingContext } from './decode-trees.js';
import { withGenerator } from './generator.js';

/** The limits of a decoding batch, which bound the size of the KV cache. */
const BATCH_LIMITS = { tokens: 4096, queries: 128 };

function createRound({ paths, score }: DecodedTree, restorer: Restorer): DecodedRound {
  const state = restorer.restoreState(paths.map(({ path }) => path));
  // As in the state, the later of two values for a slot overrides the earlier.
  const scores = new Map(
    paths.flatMap((scoredPath) =>
      restorer.restoreState([scoredPath.path]).map((entry) => [toSlotKey(entry), scoredPath.score]),
    ),
  );
  const evidence = state.map(({ domain, slot }) => ({
    domain,
    slot,
    confidence: Math.exp(scores.get(toSlotKey({ domain, slot }))!),
  }));
  return { state, confidence: Math.exp(score), evidence };
}

export function createEdcDecoder(
  ontology: Ontology,
  context: TreeDecodingContext,
  programs: DecodingPrograms,
): Network['decode'] {
  const { grammar, restorer, packing } = context;
  const { settings } = packing;
  return async (session, dialogs, { acts = false } = {}) => {
    const tasks: Task[] = acts ? settings.tasks : ['state'];
    const decodingPacking = { ...packing, settings: { ...settings, tasks, closing: false } };
    const samples = dialogs.map((dialog) => createSamples(dialog, grammar, decodingPacking));
    const batches = groupByBudget<Sample>(samples.flat(), [
      { limit: BATCH_LIMITS.tokens * session.budgetFactor, getSize: ({ tokens }) => tokens.length },
      {
        limit: BATCH_LIMITS.queries * session.budgetFactor,
        getSize: ({ queries }) => queries.length,
      },
    ]);
    const trees = new Map<Query, DecodedTree>();
    for (const batch of batches) {
      const batchTrees = await withGenerator(session, programs, batch, (generate) =>
        decodeTrees(batch, generate, context),
      );
      for (const [query, tree] of batchTrees) trees.set(query, tree);
    }
    return dialogs.map((dialog, index) => {
      const treesByRound = getRounds(dialog).map((): Record<Task, DecodedTree[]> => ({
        state: [],
        userActs: [],
        systemActs: [],
      }));
      for (const query of samples[index]!.flatMap(({ queries }) => queries))
        treesByRound[query.round]?.[query.task].push(trees.get(query)!);
      const rounds = treesByRound.map((round): DecodedRound => ({
        ...createRound(round.state[0]!, restorer),
        ...Object.fromEntries(
          tasks.flatMap((task) => {
            const paths = round[task].flatMap((tree) => tree.paths.map(({ path }) => path));
            return task === 'state' ? [] : [[task, restorer.restoreActs(paths)]];
          }),
        ),
      }));
      return dropUngroundedValues({ id: dialog.id, split: dialog.split, rounds }, dialog, ontology);
    });
  };
}
