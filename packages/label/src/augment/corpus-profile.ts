/**
 * Profiles the train split for behavioral augmentation: collects reusable real utterances, and
 * detects the behaviors that train labels contradict.
 */
import {
  type Batch,
  type Dialog,
  dialogTable,
  DONTCARE,
  getChangedSlots,
  normalizeValue,
  type Source,
  type State,
  toSlotKey,
} from '@slotflow/core';

import { Counter } from '../counter.js';
import type { Ontology } from '../ontology.js';
import { createOntologyMatcher } from '../ontology-tagger.js';
import { getWordKeys } from '../words.js';
import { type LanguagePack, selectLanguagePack } from './language-pack.js';

const MAX_QUESTIONS = 40;
const MAX_NEUTRAL_UTTERANCES = 500;
/**
 * The minimum word count of a neutral utterance. The meaning of a shorter utterance, such as "yes"
 * or "no thanks", depends on the preceding question.
 */
const MIN_NEUTRAL_WORDS = 3;
/**
 * Train contradicts a behavior whose cue occurs at least `minCount` times, if at most the fraction
 * `maxAgreement` of those rounds' labels agree with the behavior.
 */
const CONTRADICTION = { minCount: 10, maxAgreement: 0.15 };
/**
 * The maximum number of dialogs, from the start of train, whose user utterances are read for
 * language detection.
 */
const MAX_LANGUAGE_DIALOGS = 500;

/**
 * A JSON-serializable corpus profile for the training worker. It contains train text, so it is
 * never stored in a model.
 */
export interface CorpusProfile {
  readonly pack: LanguagePack | undefined;
  /**
   * For each ontology slot, the system utterances that the user answers with a value of that slot.
   */
  readonly questions: readonly (readonly string[])[];
  /** User utterances that mention no value and never change the state. */
  readonly neutralUtterances: readonly string[];
  /**
   * Behaviors that train labels contradict: a behavior name, or `negation` followed by a slot key.
   */
  readonly contradictions: readonly string[];
}

interface Round {
  readonly question: string | undefined;
  readonly text: string;
  readonly previous: State;
  readonly state: State;
}

/** Yields each labelled round of `dialog` whose previous state is known. */
function* iterateRounds({ turns }: Dialog): Generator<Round> {
  let previous: State | undefined = [];
  for (const [index, { speaker, text, state }] of turns.entries()) {
    if (speaker !== 'user') continue;
    const question = turns[index - 1]?.speaker === 'system' ? turns[index - 1]!.text : undefined;
    if (previous && state) yield { question, text, previous, state };
    previous = state;
  }
}

async function rankUserWords(dialogs: Source<Batch<Dialog>>): Promise<string[]> {
  const counts = new Counter();
  let dialogCount = 0;
  for await (const { turns } of dialogTable.rows(dialogs)) {
    for (const { text } of turns.filter(({ speaker }) => speaker === 'user'))
      for (const word of getWordKeys(text)) if (/^\p{L}/u.test(word)) counts.add(word);
    if (++dialogCount === MAX_LANGUAGE_DIALOGS) break;
  }
  return counts.getRankedEntries().map(([word]) => word);
}

/**
 * Counts, per behavior, the rounds that contain its cue and the subset whose label agrees with the
 * behavior.
 */
class ContradictionCounter {
  private readonly cueCounts = new Counter();
  private readonly agreementCounts = new Counter();
  private readonly cues: Record<string, string[]>;

  constructor(pack: LanguagePack | undefined) {
    this.cues = Object.fromEntries(
      Object.entries(pack?.cues ?? {}).map(([kind, cues]) => [kind, cues.map(toPhrase)]),
    );
  }

  add({ text, previous, state }: Round, mentionedValues: readonly [string, string][]): void {
    const phrase = toPhrase(text);
    const countCue = (key: string, agrees: boolean): void => {
      this.cueCounts.add(key);
      if (agrees) this.agreementCounts.add(key);
    };
    const hasCue = (kind: string): boolean =>
      this.cues[kind]?.some((cue) => phrase.includes(cue)) ?? false;
    const changes = getChangedSlots(previous, state);
    if (hasCue('dontcare'))
      countCue(
        'dontcare',
        state.some(({ values }) => values[0] === DONTCARE),
      );
    for (const kind of ['retraction', 'restart'])
      if (previous.length > 0 && hasCue(kind))
        countCue(kind, getChangedSlots(state, previous).length > 0);
    for (const [key, value] of mentionedValues) {
      if (!this.cues.negation?.some((cue) => phrase.includes(cue + toPhrase(value).slice(1))))
        continue;
      const isSet = changes.some(
        (entry) => toSlotKey(entry) === key && normalizeValue(entry.values[0]!) === value,
      );
      countCue(`negation ${key}`, !isSet);
    }
  }

  listContradictions(): string[] {
    return this.cueCounts
      .getRankedEntries()
      .filter(
        ([key, count]) =>
          count >= CONTRADICTION.minCount &&
          this.agreementCounts.getCount(key) <= CONTRADICTION.maxAgreement * count,
      )
      .map(([key]) => key);
  }
}

function toPhrase(text: string): string {
  return ` ${getWordKeys(text.replaceAll('’', "'")).join(' ')} `;
}

/**
 * Profiles the train split `dialogs`. `customPack` extends or replaces the built-in language pack.
 */
export async function profileCorpus(
  dialogs: Source<Batch<Dialog>>,
  ontology: Ontology,
  customPack?: LanguagePack | null,
): Promise<CorpusProfile> {
  const pack = selectLanguagePack(await rankUserWords(dialogs), customPack);
  const findMentions = createOntologyMatcher(ontology);
  const slotsByType = Map.groupBy(ontology.slots, ({ type }) => type);
  const questions = new Map(ontology.slots.map((slot) => [toSlotKey(slot), new Set<string>()]));
  const [neutral, changing] = [new Set<string>(), new Set<string>()];
  const contradictions = new ContradictionCounter(pack);

  for await (const dialog of dialogTable.rows(dialogs)) {
    for (const round of iterateRounds(dialog)) {
      const { question, text, previous, state } = round;
      const changes = getChangedSlots(previous, state);
      const mentions = findMentions(text);
      contradictions.add(
        round,
        mentions.flatMap(({ type, value }) =>
          slotsByType.get(type)!.map((slot): [string, string] => [toSlotKey(slot), value]),
        ),
      );
      // `findMentions` does not match sensitive or unknown values, so the state's values are
      // checked too.
      const mentionsValue = (utterance: string): boolean =>
        findMentions(utterance).length > 0 ||
        state.some(({ values }) => toPhrase(utterance).includes(toPhrase(values[0]!)));
      if (changes.length > 0 || previous.length !== state.length) {
        if (neutral.has(text) || changing.size < 20 * MAX_NEUTRAL_UTTERANCES) changing.add(text);
      } else if (
        neutral.size < MAX_NEUTRAL_UTTERANCES &&
        previous.length > 0 &&
        !mentionsValue(text)
      ) {
        if (getWordKeys(text).filter((word) => /^\p{L}/u.test(word)).length >= MIN_NEUTRAL_WORDS)
          neutral.add(text);
      }
      const slotQuestions =
        changes.length === 1 ? questions.get(toSlotKey(changes[0]!)) : undefined;
      if (question && slotQuestions && slotQuestions.size < MAX_QUESTIONS) {
        const isAnswer = !previous.some((entry) => toSlotKey(entry) === toSlotKey(changes[0]!));
        if (isAnswer && !mentionsValue(question)) slotQuestions.add(question);
      }
    }
  }
  // A question answered by several slots, such as "Anything else?", is not a request for any one
  // slot.
  const askCounts = new Counter();
  for (const texts of questions.values()) for (const text of texts) askCounts.add(text);
  return {
    pack,
    questions: [...questions.values()].map((texts) =>
      [...texts].filter((text) => askCounts.getCount(text) === 1),
    ),
    neutralUtterances: [...neutral.difference(changing)],
    contradictions: contradictions.listContradictions(),
  };
}
