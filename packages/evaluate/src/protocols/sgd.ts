/**
 * The public scorer reads frames and a schema, which dialogs do not store. Both are inferred: every
 * SGD frame has an act, and exactly the non-categorical slots have spans.
 */
import { getRounds, toSlotKey, type Utterance } from '@slotflow/core';

import { collectSlots } from '../slot-map.js';
import { type Protocol, unhedged } from './rules.js';
import { computeTokenSortRatio } from './similarity.js';

export const createSgdRules: Protocol = ({ gold }) => {
  const turns = gold.flatMap((dialog) => dialog.turns);
  const spanSlotKeys = new Set(turns.flatMap(({ spans = [] }) => spans.map(toSlotKey)));
  const services = new Set(collectSlots(turns).map(({ domain }) => domain));
  const getFrames = ({ acts = [] }: Utterance): string[] | undefined => {
    const actServices = acts.map(({ domain }) => domain).filter((domain) => services.has(domain));
    return actServices.length > 0 ? [...new Set(actServices)] : undefined;
  };
  const framelessCount = gold
    .flatMap(getRounds)
    .filter((round) => round.state && !getFrames(round)).length;
  return {
    caveats: [
      spanSlotKeys.size === 0 && 'The gold has no spans, so every slot gets fuzzy credit.',
      framelessCount > 0 &&
        `Rounds whose acts name no service are scored jointly: ${framelessCount} here.`,
    ].filter((caveat) => caveat !== false),
    frames: getFrames,
    credit: unhedged((entry, predicted) => {
      if (entry.values[0] === predicted) return 1;
      if (spanSlotKeys.size > 0 && !spanSlotKeys.has(toSlotKey(entry))) return 0;
      return (
        Math.max(...entry.values.map((value) => computeTokenSortRatio(value, predicted))) / 100
      );
    }),
  };
};
