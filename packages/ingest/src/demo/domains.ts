/** The domains and slots of the synthetic dialogs. In a phrase, `#` is the value placeholder. */

export interface DemoSlot {
  readonly slot: string;
  /** Undefined for a name slot, whose values are generated. */
  readonly values?: readonly string[];
  readonly phrases: readonly string[];
  readonly questions: readonly string[];
  /** Phrases that express `dontcare` unprompted. Undefined if the slot is never `dontcare`. */
  readonly dontcarePhrases?: readonly string[];
}

export interface DemoDomain {
  readonly domain: string;
  readonly openings: readonly string[];
  /**
   * The slots requested first. `name` follows, from the user or a system offer, and then `booking`.
   */
  readonly search: readonly DemoSlot[];
  readonly name: DemoSlot & { readonly suffixes: readonly string[] };
  readonly booking: readonly DemoSlot[];
}

const COUNTS = ['1', '2', '3', '4', '5', '6', '7', '8'];

const area: DemoSlot = {
  slot: 'area',
  values: ['harbour', 'old town', 'riverside', 'market', 'university', 'station'],
  phrases: ['in the # area', 'near the #', 'around the # district'],
  questions: ['Which part of town suits you?', 'Where would you like it to be?'],
  dontcarePhrases: ['in any part of town', 'wherever it is'],
};

const price: DemoSlot = {
  slot: 'price',
  values: ['cheap', 'moderate', 'expensive'],
  phrases: ['in the # range', 'with # prices', 'on the # side'],
  questions: ['What price range do you have in mind?', 'How much would you like to spend?'],
  dontcarePhrases: ['at any price', 'whatever it costs'],
};

const day: DemoSlot = {
  slot: 'day',
  values: ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'],
  phrases: ['on #', 'for #', 'this #'],
  questions: ['Which day is that for?', 'On what day?'],
};

const people: DemoSlot = {
  slot: 'people',
  values: COUNTS,
  phrases: ['for # people', 'for a party of #', 'for # of us'],
  questions: ['For how many people?', 'How many of you will there be?'],
};

const NAME_PHRASES = ['at #', 'at the place called #', 'at #, if possible'];

export const DEMO_DOMAINS: readonly DemoDomain[] = [
  {
    domain: 'restaurant',
    openings: [
      'I need a table',
      'Please find me a restaurant',
      'We want to eat out',
      'Can you book dinner',
    ],
    search: [
      {
        slot: 'food',
        values: ['Greek', 'Thai', 'Peruvian', 'vegan', 'Ethiopian', 'Korean', 'Polish'],
        phrases: ['serving # food', 'with # cooking', 'with a # menu'],
        questions: ['What kind of food would you like?', 'Any cuisine in mind?'],
        dontcarePhrases: ['with any kind of food', 'whatever the cuisine'],
      },
      area,
      price,
    ],
    name: {
      slot: 'name',
      phrases: NAME_PHRASES,
      questions: [],
      suffixes: ['Kitchen', 'Bistro', 'Grill', 'Canteen'],
    },
    booking: [
      day,
      people,
      {
        slot: 'time',
        values: ['12:00', '12:30', '13:15', '17:45', '18:00', '19:00', '19:30', '20:15', '21:00'],
        phrases: ['at #', 'for #', 'around #'],
        questions: ['At what time?', 'What time shall I book?'],
      },
    ],
  },
  {
    domain: 'hotel',
    openings: [
      'I need a room',
      'Please find me a hotel',
      'We want somewhere to stay',
      'Can you book a bed',
    ],
    search: [area, price],
    name: {
      slot: 'name',
      phrases: NAME_PHRASES,
      questions: [],
      suffixes: ['Lodge', 'Inn', 'House', 'Suites'],
    },
    booking: [
      day,
      people,
      {
        slot: 'nights',
        values: COUNTS,
        phrases: ['for # nights', 'staying # nights'],
        questions: ['How many nights?', 'How long will you stay?'],
      },
    ],
  },
];
