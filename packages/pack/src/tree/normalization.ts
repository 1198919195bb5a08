/** Normalizes a corpus's text, names and values for the model. `restoring.ts` is the inverse. */
import {
  type Act,
  type Dialog,
  DONTCARE,
  normalizeValue,
  respellMultiwoz,
  type Speaker,
  type State,
  type Utterance,
} from '@slotflow/core';

import { normalizeMultiwozActs } from './multiwoz-acts.js';
import type { TreeSettings } from './settings.js';
import type { Path, Task } from './tree.js';

export const NOT_CARE = '@ not care';
export const NO_NAME = '@ none';
const GENERAL = '@ general';

export type NormalizationSettings = Pick<TreeSettings, 'spelling' | 'booking' | 'closing'>;

export interface NormalizedUtterance {
  readonly speaker: Speaker;
  readonly text: string;
  /** The gold paths of each task that this utterance is labelled for. */
  readonly paths: Partial<Record<Task, readonly Path[]>>;
}

function normalizeText(text: string, { spelling }: NormalizationSettings): string {
  return spelling === 'multiwoz' ? respellMultiwoz(text) : normalizeValue(text);
}

export function normalizeName(name: string, { spelling }: NormalizationSettings): string {
  const normalized = normalizeValue(name.replaceAll('_', ' ')) || NO_NAME;
  return spelling === 'multiwoz'
    ? normalized.replace(/^book(?=day|people|stay|time)/, 'book ')
    : normalized;
}

export function normalizeTargetValue(value: string, settings: NormalizationSettings): string {
  return normalizeValue(value).replace(/[ ']/g, '') === DONTCARE
    ? NOT_CARE
    : normalizeText(value, settings) || NO_NAME;
}

/** Converts `state` to paths. If a slot has alternative values, the first value is the target. */
function getStatePaths(state: State, settings: NormalizationSettings): Path[] {
  return state.map(({ domain, slot, values }) => [
    normalizeName(domain, settings),
    normalizeName(slot, settings),
    normalizeTargetValue(values[0]!, settings),
  ]);
}

export function getActPath(
  { domain, intent, slot, value }: Act,
  settings: NormalizationSettings,
): Path {
  const [domainName, intentName, slotName] = [domain, intent, slot].map((name) =>
    normalizeName(name, settings),
  );
  if (domainName === 'general') return [GENERAL, intentName!, NO_NAME, NO_NAME];
  const valueless = intentName === 'request' || normalizeValue(value) === 'none';
  return [
    domainName!,
    intentName!,
    slotName!,
    valueless ? NO_NAME : normalizeTargetValue(value, settings),
  ];
}

/** Fills an inform act that has no slot with the slots and values of the utterance's spans. */
function addSpanValues({ text, acts, spans = [] }: Utterance): Act[] | undefined {
  return acts?.flatMap((act) =>
    act.intent.toLowerCase() === 'inform' && !act.slot && spans.length > 0
      ? spans.map(({ domain, slot, start, end }) => ({
          ...act,
          domain,
          slot,
          value: text.slice(start, end),
        }))
      : [act],
  );
}

/** Returns each utterance's acts as EDC is trained on them, before name normalization. */
export function getTrainingActs(
  { turns }: Dialog,
  { spelling, booking }: NormalizationSettings,
): (Act[] | undefined)[] {
  return spelling === 'multiwoz' ? normalizeMultiwozActs(turns, booking) : turns.map(addSpanValues);
}

export function normalizeDialog(
  dialog: Dialog,
  settings: NormalizationSettings,
): NormalizedUtterance[] {
  const acts = getTrainingActs(dialog, settings);
  const normalized = dialog.turns.map(({ speaker, text, state }, index): NormalizedUtterance => ({
    speaker,
    text: normalizeText(text, settings),
    paths: {
      state: state && getStatePaths(state, settings),
      [speaker === 'user' ? 'userActs' : 'systemActs']: acts[index]?.map((act) =>
        getActPath(act, settings),
      ),
    },
  }));
  const domain = normalized.findLast(({ paths }) => paths.systemActs?.length)?.paths
    .systemActs![0]![0];
  if (settings.closing && normalized.at(-1)?.speaker === 'user') {
    const paths =
      domain === undefined ? {} : { systemActs: [[domain, 'good bye', NO_NAME, NO_NAME]] };
    normalized.push({ speaker: 'system', text: 'bye .', paths });
  }
  return normalized;
}
