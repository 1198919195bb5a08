/** Maps the model's normalized names and values back to the corpus's spellings. */
import {
  type Act,
  DONTCARE,
  formatSlotLabel,
  InputError,
  type SlotValue,
  type State,
} from '@slotflow/core';
import type { Ontology } from '@slotflow/label';

import {
  NO_NAME,
  type NormalizationSettings,
  normalizeName,
  normalizeTargetValue,
  NOT_CARE,
} from './normalization.js';
import type { Path, Task } from './tree.js';

export interface Restorer {
  /**
   * Whether the path `names` occurs in train. An unknown path is dropped, and its subtree is not
   * decoded.
   */
  isKnownPath(task: Task, names: Path): boolean;
  /** If a slot has two values in `paths`, the last is used. */
  restoreState(paths: readonly Path[]): State;
  restoreActs(paths: readonly Path[]): Act[];
}

/** For each normalized (domain, intent, slot), the corpus's most frequent original names. */
export type ActNames = readonly (readonly [normalized: Path, original: Path])[];

function getPathKey(names: Path): string {
  return names.join('\u001f');
}

function listPrefixes(paths: readonly Path[]): Set<string> {
  return new Set(
    paths.flatMap((path) => path.map((_, depth) => getPathKey(path.slice(0, depth + 1)))),
  );
}

function restoreValue(value: string): string {
  return value === NOT_CARE ? DONTCARE : value === NO_NAME ? '' : value;
}

export function createRestorer(
  ontology: Ontology,
  actNames: ActNames,
  settings: NormalizationSettings,
): Restorer {
  const slots = new Map<
    string,
    { names: Path; domain: string; slot: string; values: Map<string, string> }
  >();
  for (const { domain, slot, values } of ontology.slots) {
    const names = [normalizeName(domain, settings), normalizeName(slot, settings)];
    const duplicate = slots.get(getPathKey(names));
    if (duplicate) {
      throw new InputError({
        cause: `the slots "${formatSlotLabel(duplicate)}" and "${formatSlotLabel({ domain, slot })}" read alike to the edc tracker, which ignores case and underscores`,
        remedy: 'Give them one name if they are one slot, or else names that differ.',
      });
    }
    // Reversed, so that the most frequent spelling overwrites the others in the Map.
    const spellings = values
      .map(([value]) => [normalizeTargetValue(value, settings), value] as const)
      .reverse();
    slots.set(getPathKey(names), { names, domain, slot, values: new Map(spellings) });
  }
  const acts = new Map(
    actNames.map(([normalized, original]) => [getPathKey(normalized), original]),
  );
  const known = {
    state: listPrefixes([...slots.values()].map(({ names }) => names)),
    acts: listPrefixes(actNames.map(([normalized]) => normalized)),
  };

  return {
    isKnownPath: (task, names) => known[task === 'state' ? 'state' : 'acts'].has(getPathKey(names)),
    restoreState(paths) {
      const valuesByKey = new Map(paths.map((path) => [getPathKey(path.slice(0, 2)), path[2]!]));
      return [...slots].flatMap(([key, { domain, slot, values }]): SlotValue[] => {
        const normalized = valuesByKey.get(key);
        const value = normalized && (values.get(normalized) ?? restoreValue(normalized));
        return value ? [{ domain, slot, values: [value] }] : [];
      });
    },
    restoreActs: (paths) =>
      [...new Map(paths.map((path) => [getPathKey(path), path])).values()].flatMap((path) => {
        const [domain, intent, slot] = acts.get(getPathKey(path.slice(0, 3))) ?? [];
        return domain === undefined
          ? []
          : [{ domain, intent: intent!, slot: slot!, value: restoreValue(path[3]!) }];
      }),
  };
}
