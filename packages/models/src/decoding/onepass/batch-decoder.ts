/** Decodes every round of complete dialogs. */
import type { Replicas, Tensor } from '@slotflow/tensor';

import type { ChoiceOutputs } from '../../onepass/graphs.js';
import type { Network } from '../../tracker.js';
import type { WindowDecoder } from './window-decoder.js';

const BATCH_TOKENS = 2048;

export function createBatchDecoder(
  windowDecoder: WindowDecoder,
  replicas: Replicas<ChoiceOutputs<Tensor>>,
): Network['decode'] {
  return async (session, dialogs) => {
    const windows = dialogs.map((dialog) => windowDecoder.createWindows(dialog));
    const updates = await windowDecoder.decodeWindows(
      windows.flat(),
      { tokens: BATCH_TOKENS * session.budgetFactor, parallelBatchCount: replicas.count },
      (feeds) => replicas.run(session, feeds),
    );
    return dialogs.map(({ id, split }, index) => {
      const beliefs = windowDecoder.createBeliefs();
      const rounds = windows[index]!.flatMap((window) => updates.get(window)!).map((round) => {
        beliefs.update(round);
        return beliefs.decodeRound();
      });
      return { id, split, rounds };
    });
  };
}
