/**
 * Splits an utterance that exceeds a network's input length into segments at sentence boundaries.
 */
import type { LabelledDialog, LabelledUtterance } from '@slotflow/label';
import { type Segment, splitUtterance } from '@slotflow/pack';

import type { DecodedRound, Network } from '../tracker.js';

interface SegmentedDialog {
  /** Each segment is an utterance, so each user segment is a round. */
  readonly dialog: LabelledDialog;
  /** For each segment, the index of its utterance in the original dialog and its offset there. */
  readonly origins: readonly { readonly utterance: number; readonly offset: number }[];
}

/** Moves the sources of `round`'s evidence from segments to the original utterances. */
function restoreSources(round: DecodedRound, { origins }: SegmentedDialog): DecodedRound {
  const evidence = round.evidence?.map((slotEvidence) => {
    const { source } = slotEvidence;
    if (!source) return slotEvidence;
    const { utterance, offset } = origins[source.utterance]!;
    const [start, end] = [source.start + offset, source.end + offset];
    return { ...slotEvidence, source: { utterance, start, end } };
  });
  return { ...round, evidence };
}

/** Keeps the state after each utterance's last segment, with the acts of all its segments. */
function mergeRounds(rounds: readonly DecodedRound[], segmented: SegmentedDialog): DecodedRound[] {
  const userOrigins = segmented.origins.filter(
    (_, index) => segmented.dialog.turns[index]!.speaker === 'user',
  );
  const groups = Map.groupBy(rounds, (_, index) => userOrigins[index]!.utterance);
  return [...groups.values()].map((group) => {
    const last = restoreSources(group.at(-1)!, segmented);
    return last.userActs
      ? { ...last, userActs: group.flatMap(({ userActs = [] }) => userActs) }
      : last;
  });
}

export function supportLongUtterances(network: Network): Network {
  const { fitsUtterance } = network;
  if (!fitsUtterance) return network;
  // A live conversation passes the same utterances again in every round.
  const cache = new WeakMap<LabelledUtterance, Segment[]>();

  /** Returns undefined for a dialog in which every utterance fits. */
  const segmentDialog = (dialog: LabelledDialog): SegmentedDialog | undefined => {
    const segments = dialog.turns.map((turn) =>
      cache.getOrInsertComputed(turn, () => splitUtterance(turn, fitsUtterance)),
    );
    if (segments.every(({ length }) => length === 1)) return undefined;
    return {
      dialog: { ...dialog, turns: segments.flat().map(({ turn }) => turn) },
      origins: segments.flatMap((parts, utterance) =>
        parts.map(({ offset }) => ({ utterance, offset })),
      ),
    };
  };

  const { createIncrementalDecoder: createBaseDecoder } = network;
  return {
    ...network,
    async decode(session, dialogs, options) {
      const segmented = dialogs.map(segmentDialog);
      const inputs = dialogs.map((dialog, index) => segmented[index]?.dialog ?? dialog);
      const predictions = await network.decode(session, inputs, options);
      return predictions.map((decoded, index) => {
        const segments = segmented[index];
        return segments ? { ...decoded, rounds: mergeRounds(decoded.rounds, segments) } : decoded;
      });
    },
    ...(createBaseDecoder && {
      createIncrementalDecoder() {
        const baseDecoder = createBaseDecoder();
        return {
          ...baseDecoder,
          async advance(session, conversations) {
            const segmented = conversations.map(({ dialog }) => segmentDialog(dialog));
            const inputs = conversations.map(({ cache, dialog }, index) => ({
              cache,
              dialog: segmented[index]?.dialog ?? dialog,
            }));
            const rounds = await baseDecoder.advance(session, inputs);
            return rounds.map((round, index) =>
              segmented[index] ? restoreSources(round, segmented[index]) : round,
            );
          },
        };
      },
    }),
  };
}
