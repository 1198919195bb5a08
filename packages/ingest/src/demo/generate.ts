/**
 * Generates synthetic booking dialogs with corrections, `dontcare`, accepted and rejected offers,
 * and unseen names.
 */
import {
  createRandom,
  type Dialog,
  DONTCARE,
  type Random,
  type SlotValue,
  type Split,
  SPLITS,
  toSlotKey,
  type Utterance,
} from '@slotflow/core';

import { DEMO_DOMAINS, type DemoDomain, type DemoSlot } from './domains.js';

const DEMO_SIZES: Record<Split, number> = { train: 600, dev: 100, test: 200 };
const NAMES_PER_SPLIT = 60;

const SYLLABLES =
  'ba bel cor da fen gar hol ka lin mar mo nor os pel qui ros sa tor ul ven wick za'.split(' ');
const ANSWERS = ['#, please.', 'Make it #.', 'Ideally #.', '#.'];
const CORRECTIONS = [
  'Sorry, I meant #.',
  'Actually, make that # instead.',
  'Wait, I would rather have it #.',
];
const DONTCARE_ANSWERS = [
  'I do not mind.',
  'It does not matter.',
  'Anything is fine.',
  'No preference.',
];
const OFFERS = ['How about #?', 'I can recommend #.', '# would suit you. Shall I book it?'];
const ACCEPTANCES = ['Yes, that sounds good.', 'Perfect, book that one.', 'Great, I will take it.'];
const REJECTIONS = [
  'No, is there another?',
  'I would rather not go there.',
  'Hmm, what else is there?',
];
const CONFIRMATIONS = [
  'That is booked. Anything else?',
  'All done. Can I help with anything more?',
];
const FAREWELLS = ['No, thank you.', 'That is all, goodbye.', 'Nothing else, thanks.'];

/** Returns a disjoint list of name stems for each split. */
function generateNameStems(random: Random): Record<Split, string[]> {
  const stems = new Set<string>();
  while (stems.size < SPLITS.length * NAMES_PER_SPLIT) {
    const stem = Array.from({ length: 2 + random.nextInt(2) }, () => random.pick(SYLLABLES)).join(
      '',
    );
    stems.add(stem[0]!.toUpperCase() + stem.slice(1));
  }
  const getSplitStems = (index: number): string[] =>
    [...stems].slice(index * NAMES_PER_SPLIT, (index + 1) * NAMES_PER_SPLIT);
  return { train: getSplitStems(0), dev: getSplitStems(1), test: getSplitStems(2) };
}

function generateTurns(random: Random, stems: readonly string[]): Utterance[] {
  const turns: Utterance[] = [];
  const state = new Map<string, SlotValue>();
  const fillTemplate = (templates: readonly string[], text: string): string =>
    random.pick(templates).replace('#', text);
  const capitalizeText = (text: string): string => text[0]!.toUpperCase() + text.slice(1);
  const addSystemTurn = (text: string): void => void turns.push({ speaker: 'system', text });
  const addUserTurn = (text: string): void =>
    void turns.push({ speaker: 'user', text: capitalizeText(text), state: [...state.values()] });

  function generateBooking({ domain, openings, search, name, booking }: DemoDomain): void {
    const getSlotValue = ({ slot }: DemoSlot): string | undefined =>
      state.get(toSlotKey({ domain, slot }))?.values[0];
    const setSlotValue = ({ slot }: DemoSlot, value: string): void =>
      void state.set(toSlotKey({ domain, slot }), { domain, slot, values: [value] });
    const generateName = (): string =>
      `${random.chance(0.3) ? `${random.pick(stems)} ` : ''}${random.pick(stems)}${random.chance(0.7) ? ` ${random.pick(name.suffixes)}` : ''}`;

    /** Sets `slot` to a new random value and returns a phrase that mentions it. */
    function sampleSlotPhrase(slot: DemoSlot): string {
      const value = slot.values
        ? random.pick(slot.values.filter((candidate) => candidate !== getSlotValue(slot)))
        : generateName();
      setSlotValue(slot, value);
      return fillTemplate(slot.phrases, value);
    }

    function sampleUnpromptedPhrases(slots: readonly DemoSlot[], probability: number): string[] {
      return random
        .toShuffled(slots.filter((slot) => !getSlotValue(slot) && random.chance(probability)))
        .map((slot) => {
          if (!slot.dontcarePhrases || random.chance(0.88)) return sampleSlotPhrase(slot);
          setSlotValue(slot, DONTCARE);
          return random.pick(slot.dontcarePhrases);
        });
    }

    function requestSlots(slots: readonly DemoSlot[]): void {
      for (const slot of slots) {
        while (!getSlotValue(slot)) {
          addSystemTurn(random.pick(slot.questions));
          const filledSlots = [...search, ...booking].filter((other) => getSlotValue(other));
          if (filledSlots.length > 0 && random.chance(0.12)) {
            addUserTurn(fillTemplate(CORRECTIONS, sampleSlotPhrase(random.pick(filledSlots))));
          } else if (slot.dontcarePhrases && random.chance(0.25)) {
            setSlotValue(slot, DONTCARE);
            addUserTurn(random.pick(DONTCARE_ANSWERS));
          } else {
            addUserTurn(
              fillTemplate(
                ANSWERS,
                [sampleSlotPhrase(slot), ...sampleUnpromptedPhrases(slots, 0.3)].join(' '),
              ),
            );
          }
        }
      }
    }

    const knowsName = random.chance(0.35);
    const constraintPhrases = [
      ...(knowsName ? [sampleSlotPhrase(name)] : sampleUnpromptedPhrases(search, 0.45)),
      ...sampleUnpromptedPhrases(booking, 0.25),
    ];
    addUserTurn(`${[random.pick(openings), ...constraintPhrases].join(' ')}.`);
    if (!knowsName) requestSlots(search);
    while (!getSlotValue(name)) {
      const offer = generateName();
      addSystemTurn(fillTemplate(OFFERS, offer));
      if (random.chance(0.7)) setSlotValue(name, offer);
      addUserTurn(random.pick(getSlotValue(name) ? ACCEPTANCES : REJECTIONS));
    }
    requestSlots(booking);
    addSystemTurn(random.pick(CONFIRMATIONS));
  }

  random
    .toShuffled(DEMO_DOMAINS)
    .slice(0, random.chance(0.4) ? 2 : 1)
    .forEach(generateBooking);
  addUserTurn(random.pick(FAREWELLS));
  return turns;
}

export function generateDemo(seed = 1, sizes = DEMO_SIZES): Dialog[] {
  const stems = generateNameStems(createRandom(seed, 'names'));
  return SPLITS.flatMap((split) =>
    Array.from({ length: sizes[split] }, (_, index) => {
      const id = `synthetic-${split}-${index + 1}`;
      return { id, split, turns: generateTurns(createRandom(seed, id), stems[split]) };
    }),
  );
}
