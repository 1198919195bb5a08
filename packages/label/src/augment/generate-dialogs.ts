/**
 * Behavioral augmentation: adds dialogs that continue a real dialog's prefix with generated
 * exchanges.
 */
import {
  type Batch,
  createRandom,
  createSource,
  type Dialog,
  dialogTable,
  getChangedSlots,
  type Random,
  type Source,
  type State,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';

import { generateSyntheticWord } from '../synthetic-names.js';
import { listWeightedBehaviors, type Reply, type Situation } from './behaviors.js';
import {
  createExchangeSlots,
  createWriter,
  type ExchangeSlot,
  type WordingOptions,
} from './exchange-context.js';
import { addNoise } from './noise.js';

/**
 * The id suffix of a generated dialog. It contains a control character, so no real dialog id ends
 * with it.
 */
const GENERATED_SUFFIX = '\u001fgenerated';
/**
 * The numbers of real rounds retained and of generated exchanges appended, each sampled uniformly.
 */
const PREFIX_ROUNDS = [0, 1, 1, 1, 1, 2, 2, 3, Infinity];
const EXCHANGE_COUNTS = [1, 2, 2, 3, 3, 4];
const PROBABILITY = { question: 0.7, noise: 0.4, filler: 0.15, unknownWord: 0.1, resume: 0.4 };
const MAX_ATTEMPTS = 8;

export interface BehaviorOptions extends WordingOptions {
  /** The probability, in [0, 1], that a real dialog is followed by a generated dialog. */
  readonly probability: number;
  readonly seed: number;
}

export function isGeneratedDialog({ id }: Pick<Dialog, 'id'>): boolean {
  return id.endsWith(GENERATED_SUFFIX);
}

function createDialogGenerator(
  options: BehaviorOptions,
): (dialog: Dialog, random: Random) => Dialog | undefined {
  const { ontology, profile } = options;
  const allSlots = createExchangeSlots(options);
  const slotsByDomain = Map.groupBy(allSlots, ({ domain }) => domain);
  const write = createWriter(options);
  const behaviors = listWeightedBehaviors(profile.contradictions);
  const isRequestableSlot = (slot: ExchangeSlot): boolean =>
    slot.knownValues.length > 0 || slot.sensitive === true;

  /** Adds fillers and noise to a user utterance that mentions `values`. */
  function perturbUtterance(text: string, values: readonly string[], random: Random): string {
    const pickFiller = (rule: string): string =>
      (random.chance(PROBABILITY.filler) && write(rule, random)) || '';
    const suffix = pickFiller('suffix');
    const body = suffix.startsWith(',') ? text.replace(/\.$/, '') : text;
    const filled =
      `${pickFiller('prefix')} ${body}${/^\w/.test(suffix) ? ' ' : ''}${suffix}`.trim();
    return random.chance(PROBABILITY.noise)
      ? addNoise(filled, values, profile.pack, random)
      : filled;
  }

  /**
   * Randomly replaces non-value words with synthetic words. Real replies contain words absent from
   * the templates, and the model must not classify every unknown word as a name.
   */
  function addUnknownWords({ text, values = [] }: Reply, random: Random): string {
    if (text!.split(' ').length < 4 || ontology.words.length === 0) return text!;
    const valueText = values.join(' ').toLowerCase();
    return text!.replace(/(?<=^| )[a-z]{4,}(?= |$)/g, (word) =>
      !valueText.includes(word) && random.chance(PROBABILITY.unknownWord)
        ? generateSyntheticWord(ontology.words, random)
        : word,
    );
  }

  function copyTurn({ speaker, text, state }: Utterance, random: Random): Utterance {
    if (speaker === 'system') return { speaker, text };
    const values = state!.flatMap((entry) => entry.values);
    const aside = random.chance(PROBABILITY.filler / 2) && write('offTopic', random);
    const extended = aside ? random.pick([`${aside}. ${text}`, `${text}. ${aside}`]) : text;
    return { speaker, text: perturbUtterance(extended, values, random), state };
  }

  function generateExchange(state: State, domain: string, random: Random): Utterance[] {
    const slots = slotsByDomain.get(domain)!;
    const setKeys = new Set(state.map(toSlotKey));
    const unset = slots.filter((slot) => !setKeys.has(toSlotKey(slot)) && isRequestableSlot(slot));
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const asked =
        unset.length > 0 && random.chance(PROBABILITY.question) ? random.pick(unset) : undefined;
      const realQuestion =
        asked && asked.questions.length > 0 && (!profile.pack || random.chance(0.7))
          ? random.pick(asked.questions)
          : undefined;
      const question =
        realQuestion ?? write(asked ? 'ask' : 'prompt', random, { slot: asked?.words ?? '' });
      const situation: Situation = { state, slots, asked, profile, write, random };
      const reply = question === undefined ? undefined : random.pick(behaviors)(situation);
      if (reply?.text === undefined) continue;
      const text = perturbUtterance(
        reply.state === state ? addUnknownWords(reply, random) : reply.text,
        reply.values ?? [],
        random,
      );
      const isOpening = state.length === 0 && !asked;
      return [
        ...(isOpening ? [] : [{ speaker: 'system' as const, text: question! }]),
        { speaker: 'user', text, state: reply.state },
      ];
    }
    return [];
  }

  return ({ id, split, turns: realTurns }, random) => {
    const unlabelled = realTurns.findIndex(({ speaker, state }) => speaker === 'user' && !state);
    const roundEnds = realTurns
      .slice(0, unlabelled < 0 ? undefined : unlabelled)
      .flatMap(({ speaker }, index) => (speaker === 'user' ? index + 1 : []));
    if (roundEnds.length === 0) return undefined;
    const maxRounds = random.pick(PREFIX_ROUNDS);
    const roundCount =
      maxRounds === Infinity
        ? 1 + random.nextInt(roundEnds.length)
        : Math.min(maxRounds, roundEnds.length);
    const [prefixEnd = 0, nextEnd] = [roundEnds[roundCount - 1], roundEnds[roundCount]];
    const getState = (end: number | undefined): State => realTurns[(end ?? 0) - 1]?.state ?? [];
    const realState = getState(prefixEnd);
    // The active domain is the last domain changed in the prefix, or else the first domain changed
    // in the dialog.
    const changes = roundEnds.map((end, round) =>
      getChangedSlots(getState(roundEnds[round - 1]), getState(end)),
    );
    const { domain } = changes.slice(0, roundCount).flat().at(-1) ?? changes.flat()[0] ?? {};
    if (domain === undefined || !slotsByDomain.has(domain)) return undefined;

    const turns = realTurns.slice(0, prefixEnd).map((turn) => copyTurn(turn, random));
    let state = realState;
    for (let count = random.pick(EXCHANGE_COUNTS); count > 0; count--) {
      turns.push(...generateExchange(state, domain, random));
      state = turns.at(-1)?.state ?? state;
    }
    // The real dialog can resume if the generated exchanges left the state unchanged.
    if (state === realState && nextEnd && random.chance(PROBABILITY.resume))
      turns.push(...realTurns.slice(prefixEnd, nextEnd).map((turn) => copyTurn(turn, random)));
    return turns.length > 0 ? { id: id + GENERATED_SUFFIX, split, turns } : undefined;
  };
}

/**
 * Yields every dialog unchanged, interleaved with generated dialogs that are seeded by (seed,
 * epoch, dialog id).
 */
export function addGeneratedDialogs(
  dialogs: Source<Batch<Dialog>>,
  options: BehaviorOptions,
): Source<Batch<Dialog>> {
  const generateDialog = createDialogGenerator(options);
  return dialogTable.batches(
    createSource(async function* (pass) {
      for await (const dialog of dialogTable.rows(dialogs).open(pass)) {
        yield dialog;
        const random = createRandom(options.seed, pass.epoch ?? 0, dialog.id, 'behaviors');
        const generated = random.chance(options.probability) && generateDialog(dialog, random);
        if (generated) yield generated;
      }
    }),
  );
}
