import { describe, expect, it } from 'vitest';

import {
  collectNotes,
  createTempDirectory,
  getInputErrorMessage,
  getSpanTexts,
  getStates,
  readAllDialogs,
  readFile,
} from '../files.fixture.js';

describe('M2M', () => {
  const first = {
    user_utterance: {
      text: 'see  🎬 blue moon',
      tokens: ['see', '🎬', 'blue', 'moon'],
      slots: [{ slot: 'movie', start: 2, exclusive_end: 4 }],
    },
    user_acts: [{ type: 'INFORM' }],
    dialogue_state: [{ slot: 'movie', value: 'blue moon' }],
  };
  const second = {
    system_utterance: { text: 'when ?' },
    user_utterance: { text: 'forget it' },
    dialogue_state: [],
  };
  const corpus = [{ dialogue_id: 'movies_1', turns: [first, second] }];

  it('orders the system turn before the user turn, and converts token spans to offsets', async () => {
    const [dialog] = await readFile('dev.json', corpus);
    expect(dialog.turns.map((turn) => turn.speaker)).toEqual(['user', 'system', 'user']);
    expect(getStates(dialog)).toEqual([{ movie: { movie: 'blue moon' } }, {}]);
    expect(getSpanTexts(dialog.turns[0])).toEqual([['movie', 'blue moon']]);
    expect(dialog.turns[0].acts).toEqual([
      { domain: 'movie', intent: 'INFORM', slot: '', value: '' },
    ]);
  });

  it('reads full states regardless of `states`', async () => {
    expect(await readFile('dev.json', corpus, { states: 'changes' })).toEqual(
      await readFile('dev.json', corpus),
    );
  });

  it('is rejected if `format` names another format', async () => {
    expect(await getInputErrorMessage(readFile('dev.json', corpus, { format: 'woz' }))).toContain(
      'is m2m, not woz',
    );
  });
});

describe('ConvLab', () => {
  it.each(['dialogue_act', 'dialogue_acts'])(
    'reads splits, alternatives and code point spans under %s',
    async (key) => {
      const act = {
        intent: 'inform',
        domain: 'inn',
        slot: 'area',
        value: 'east',
        start: 2,
        end: 6,
      };
      const turn = {
        speaker: 'user',
        utterance: '🏨 east',
        state: { inn: { area: 'east|west', name: '' } },
        [key]: { 'non-categorical': [act] },
      };
      const [dialog] = await readFile('x.json', [
        { dialogue_id: 'c', data_split: 'validation', turns: [turn] },
      ]);
      expect(dialog.split).toBe('dev');
      expect(getStates(dialog)).toEqual([{ inn: { area: ['east', 'west'] } }]);
      expect(getSpanTexts(dialog.turns[0])).toEqual([['area', 'east']]);
    },
  );

  it('selects a dialog that sets no slot by its declared domain', async () => {
    const turns = [{ speaker: 'user', utterance: 'hi', state: {} }];
    const corpus = ['inn', 'cab'].map((name) => ({
      dialogue_id: name,
      data_split: 'test',
      domains: [name],
      turns,
    }));
    expect(
      (await readFile('x.json', corpus, { domains: ['cab'] })).map((dialog) => dialog.id),
    ).toEqual(['cab']);
  });
});

describe('STAR', () => {
  it('maps true, false, none and do not care to slot values', async () => {
    const text = [
      '# Dialogue ID\tTurn Index\tLast Turn\tSystem Response\tUser Utterance\thotel-book day\thotel-parking\thotel-type\t',
      'A.json\t0\tFalse\t\ta bed please\tnone\ttrue\tfalse',
      'A.json\t1\tTrue\twhich day ?\teither\tmonday|friday\tdo not care\ttrue\n',
    ].join('\n');
    const [dialog] = await readFile('test.tsv', text);
    expect(dialog.turns).toHaveLength(3);
    expect(getStates(dialog)).toEqual([
      { hotel: { parking: 'yes', type: 'guest house' } },
      { hotel: { 'book day': ['monday', 'friday'], parking: 'dontcare', type: 'hotel' } },
    ]);
  });
});

describe('MultiWOZ JSON', () => {
  const metadata = {
    train: {
      semi: { day: 'monday>friday', leaveAt: 'not mentioned', departure: "don't care" },
      book: { booked: [{}], ticket: '5', people: '2' },
    },
  };
  const userEntry = {
    text: 'Well, 2 seats on Monday.',
    metadata: {},
    dialog_act: { 'Train-Inform': [['People', '2']] },
    span_info: [
      ['Train-Inform', 'People', '2', 2, 2],
      ['Train-Inform', 'Dest', 'Ely', 0, 0],
    ],
  };
  const record = { goal: {}, log: [userEntry, { text: 'Where to?', metadata }] };
  const files = {
    'data.json': { 'A.json': record, 'B.json': record, 'C.json': record },
    'valListFile.json': 'B.json\r\n',
    'testListFile.txt': 'c\n',
    'dialogue_acts.json': {
      A: { 1: { 'Train-Request': [['Dest', '?']] } },
      B: { 1: 'No Annotation' },
    },
    'taxi_db.json': "[ 'not even JSON' ]",
  };

  it('reads states from the reply, splits from the list files and system acts from the acts file', async () => {
    const dialogs = await readAllDialogs(createTempDirectory(files));
    expect(dialogs.map((dialog) => dialog.split)).toEqual(['train', 'dev', 'test']);
    expect(getStates(dialogs[0])).toEqual([
      { train: { day: ['monday', 'friday'], departure: 'dontcare', 'book people': '2' } },
    ]);
    expect(dialogs[0].turns[1].acts).toEqual([
      { domain: 'train', intent: 'request', slot: 'destination', value: '' },
    ]);
  });

  it('finds the list files in the directory of a data.json path', async () => {
    const dialogs = await readAllDialogs(`${createTempDirectory(files)}/data.json`);
    expect(dialogs.map((dialog) => dialog.split)).toEqual(['train', 'dev', 'test']);
  });

  it('realigns a span to its value, and counts a span that matches no text', async () => {
    const directory = createTempDirectory(files);
    expect(getSpanTexts((await readAllDialogs(directory))[0].turns[0])).toEqual([
      ['book people', '2'],
    ]);
    expect(await collectNotes(directory)).toMatch(/Spans moved.*: 3.\nSpans left out.*: 3/);
  });

  it('rejects a duplicate key, which JSON.parse would overwrite', async () => {
    const member = `"A":${JSON.stringify(record)}`;
    expect(await getInputErrorMessage(readFile('x.json', `{${member},${member}}`))).toMatch(
      /record 2.*repeated/,
    );
  });

  it('rejects an id that is in both list files', async () => {
    expect(
      await getInputErrorMessage(
        readAllDialogs(createTempDirectory({ ...files, 'testListFile.txt': 'B' })),
      ),
    ).toContain('also listed');
  });
});

describe('schema-guided formats', () => {
  const createFrame = (service, slot_values, overrides = {}) => ({
    service,
    state: { slot_values },
    ...overrides,
  });
  const createUserTurn = (utterance, ...frames) => ({ speaker: 'USER', utterance, frames });

  it('carries a service forward in SGD until its next frame replaces it', async () => {
    const turns = [
      createUserTurn(
        '🚌 Leeds',
        createFrame(
          'Bus_1',
          { to: ['Leeds'], via: ['None'] },
          { slots: [{ slot: 'to', start: 2, exclusive_end: 7 }] },
        ),
      ),
      createUserTurn('A film', createFrame('Film_2', { title: ['A|B', 'AB'] })),
      createUserTurn('York', createFrame('Bus_1', { to: ['York'] })),
    ];
    const [dialog] = await readFile('x.json', [{ dialogue_id: '1_0', turns }]);
    const [bus, film] = [{ to: 'Leeds', via: 'None' }, { title: ['A|B', 'AB'] }];
    expect(getStates(dialog)).toEqual([
      { Bus_1: bus },
      { Bus_1: bus, Film_2: film },
      { Bus_1: { to: 'York' }, Film_2: film },
    ]);
    expect(getSpanTexts(dialog.turns[0])).toEqual([['to', 'Leeds']]);
  });

  it('strips the domain from 2.2 slot names, realigns spans and joins the acts file', async () => {
    const slots = [
      { slot: 'hotel-name', start: 0, exclusive_end: 4, value: 'Oak Inn' },
      { slot: 'hotel-area', copy_from: 'taxi-area', value: ['east'] },
    ];
    const turn = {
      ...createUserTurn(
        'The Oak Inn, Friday',
        createFrame('hotel', { 'hotel-bookday': ['friday'] }, { slots }),
      ),
      turn_id: '0',
    };
    const acts = {
      dialog_act: { 'Hotel-Inform': [['bookday', 'Friday']] },
      span_info: [['Hotel-Inform', 'bookday', 'Friday', 13, 19]],
    };
    const [dialog] = await readAllDialogs(
      createTempDirectory({
        'dev/dialogues_001.json': [{ dialogue_id: 'A.json', turns: [turn] }],
        'dialog_acts.json': { 'A.json': { 0: acts } },
      }),
    );
    expect(getStates(dialog)).toEqual([{ hotel: { bookday: 'friday' } }]);
    expect(getSpanTexts(dialog.turns[0])).toEqual([
      ['name', 'Oak Inn'],
      ['bookday', 'Friday'],
    ]);
    expect(dialog.turns[0].acts).toEqual([
      { domain: 'hotel', intent: 'inform', slot: 'bookday', value: 'Friday' },
    ]);
  });
});

describe('WOZ', () => {
  it('deduplicates informed slots, and counts an empty utterance as a round', async () => {
    const inform = { act: 'inform', slots: [['gegend', 'es ist egal']] };
    const belief_state = [inform, { act: 'request', slots: [['slot', 'telefon']] }, inform];
    const dialogue = [{ system_transcript: '', transcript: '', belief_state }];
    const [dialog] = await readFile('woz_validate_de.json', [{ dialogue_idx: 0, dialogue }]);
    expect([dialog.id, dialog.split, getStates(dialog)]).toEqual([
      '0',
      'dev',
      [{ restaurant: { gegend: 'dontcare' } }],
    ]);
  });
});
