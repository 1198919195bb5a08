import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';

import { predictionTable } from '@slotflow/core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';

import {
  createFerryState,
  createGold,
  createNativeGold,
  createPredictions,
  writeTemporaryFile,
} from '../dialogs.fixture.js';
import { evaluate, renderReport } from '../index.js';

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .map((directory) => join(directory, 'chromium'))
  .find(existsSync);

const [oslo, kiel] = [createFerryState({ to: 'Oslo' }), createFerryState({ to: 'Kiel' })];
const withCab = { ...oslo, cab: { seats: '2' } };

async function createFullInput() {
  const gold = createGold({ right: [oslo], mixed: [oslo], forgot: [oslo, withCab, withCab] });
  const predictions = createPredictions({
    right: [oslo],
    mixed: [kiel],
    forgot: [oslo, oslo, oslo],
  });
  const isSeenValue = (_, value) => value === 'Oslo';
  return {
    title: 'Ferries',
    evaluations: [
      {
        name: 'dev',
        evaluation: await evaluate(
          createGold({ other: [oslo] }),
          createPredictions({ other: [{}] }),
          {
            protocol: 'edc',
          },
        ),
      },
      { name: 'test', evaluation: await evaluate(gold, predictions, { seen: isSeenValue }) },
    ],
    history: [
      { step: 10, epoch: 1, loss: 4 },
      { step: 20, epoch: 2, loss: 0.01, devJga: 0.5 },
    ],
    stages: [{ name: 'train', seconds: 3, cached: false }],
  };
}

it('draws JGA against coverage only if the rounds have a confidence', async () => {
  const renderWithConfidence = async (confidence) => {
    const predictions = predictionTable.batches([
      { id: 'a', split: 'test', rounds: [{ state: [], confidence }] },
    ]);
    const evaluation = await evaluate(createGold({ a: [{}] }), predictions);
    return renderReport({ title: 'Sure', evaluations: [{ name: 'dev', evaluation }] });
  };
  expect(await renderWithConfidence(0.75)).toContain('Confidence differs from JGA by 25.0');
  expect(await renderWithConfidence(undefined)).not.toContain('JGA against coverage');
});

it('draws valid charts for a run with one point, no errors and zero duration', async () => {
  const dialogs = { a: [{}] };
  const page = await renderReport({
    title: 'Tiny',
    evaluations: [
      {
        name: 'dev',
        evaluation: await evaluate(createGold(dialogs), createPredictions(dialogs), {
          seen: () => true,
        }),
      },
    ],
    history: [
      { step: 1, epoch: 0, loss: 0, devJga: 0 },
      { step: 2, epoch: 0, loss: NaN },
    ],
    stages: [{ name: 'ingest', seconds: 0, cached: true }],
  });
  expect(page).toContain('Every scored round is right.');
  expect(page.slice(0, page.lastIndexOf('<script>'))).not.toMatch(/NaN|undefined|Infinity/);
});

describe('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    if (executablePath)
      browser = await chromium.launch({
        executablePath,
        args: ['--disable-gpu', '--disable-quic'],
      });
  });
  afterAll(() => browser?.close());
  beforeEach(({ skip }) => skip(!executablePath, 'chromium is not on PATH'));

  /**
   * Opens the report. `problems` collects page errors, console messages and requests for other
   * URLs.
   */
  async function openReport(input, options = {}) {
    const url = pathToFileURL(writeTemporaryFile(await renderReport(input), 'report.html')).href;
    const page = await browser.newPage({ offline: true, ...options });
    onTestFinished(() => page.close());
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => problems.push(message.text()));
    page.on('request', (request) => request.url() === url || problems.push(request.url()));
    await page.goto(url);
    const section = page.locator('.evaluation:visible');
    return {
      page,
      problems,
      section,
      getListedIds: () => section.locator('.dialogs b').allTextContents(),
    };
  }

  it('shows each score with its protocol, and every chart, offline', async () => {
    const { page, problems } = await openReport(await createFullInput());
    expect(await page.locator('.headline').allInnerTexts()).toEqual([
      expect.stringMatching(/^dev\s+0\.00 JGA edc/),
      expect.stringMatching(/^test\s+40\.00 JGA strict/),
    ]);
    expect(await page.locator('figure:visible:has(svg) h3').allInnerTexts()).toEqual([
      'Loss',
      'Dev JGA strict',
      'Time per stage',
      'JGA by domain strict',
      'JGA by round number strict',
      'Seen and unseen values strict',
      'Errors by kind strict',
      'Slots with most errors strict',
    ]);
    expect(problems).toEqual([]);
  });

  it('filters and sorts the incorrect dialogs, and switches evaluations', async () => {
    const { page, section, getListedIds } = await openReport(await createFullInput());
    expect(await getListedIds()).toEqual(['mixed', 'forgot']);
    await section.getByLabel('Order').selectOption('worst');
    expect(await getListedIds()).toEqual(['forgot', 'mixed']);
    await section.getByLabel('Search').fill('KIEL');
    expect(await getListedIds()).toEqual(['mixed']);
    await section.getByLabel('Search').fill('');
    await section.getByLabel('Domain or slot').selectOption('cab.seats');
    expect(await getListedIds()).toEqual(['forgot']);
    await section.getByLabel('Kind of error').selectOption('wrong value');
    expect(await getListedIds()).toEqual([]);
    await page.locator('.headline').first().click();
    expect(await getListedIds()).toEqual(['other']);
  });

  it('shows the gold and predicted states beside the text', async () => {
    const { section } = await openReport(await createFullInput());
    await section.getByRole('button', { name: 'forgot' }).click();
    const last = section.locator('.round', { hasText: 'Round 3: wrong' });
    expect(await last.locator('p').allTextContents()).toEqual(['Noted', 'Something else, please']);
    const cab = ['cab.seats', '2', '–', 'missed, inherited'];
    expect(await last.locator('td').allTextContents()).toEqual([
      'ferry.to',
      'Oslo',
      'Oslo',
      '',
      ...cab,
    ]);
    await section.getByLabel('Hide right slots').check();
    expect(await last.locator('td').allTextContents()).toEqual(cab);
  });

  it('shows escaped tags on the examples and on incorrect dialogs', async () => {
    const [type, example] = ['"><img src=x>', '<b>Oslo</b> at 9'];
    const tags = new Map([
      [
        example,
        [
          { start: 0, end: 11, type },
          { start: 15, end: 16, type: 'time' },
        ],
      ],
      ['Something else, please', [{ start: 10, end: 14, type }]],
    ]);
    const labels = {
      tables: [{ title: 'Spans', rows: [['type'], [type]] }],
      examples: [example],
      tags,
    };
    const { page, section, problems } = await openReport(
      { ...(await createFullInput()), labels },
      { bypassCSP: true },
    );
    expect(await page.locator('.labels figure > p').allTextContents()).toEqual([example]);
    expect(await page.locator('.labels :is(td, mark)').allTextContents()).toEqual([
      type,
      '<b>Oslo</b>',
      '9',
    ]);
    await section.getByRole('button', { name: 'forgot' }).click();
    const last = section.locator('.user').last();
    expect(await last.textContent()).toBe('Something else, please');
    expect(await last.getByText('else', { exact: true }).getAttribute('data-type')).toBe(type);
    expect([await page.locator('img').count(), problems]).toEqual([0, []]);
  });

  it('paginates a long dialog list, and searches all pages', async () => {
    const createManyDialogs = (state) =>
      Object.fromEntries(Array.from({ length: 450 }, (_, i) => [`call-${i}`, [state]]));
    const evaluation = await evaluate(
      createGold(createManyDialogs(oslo)),
      createPredictions(createManyDialogs(kiel)),
    );
    const { section, getListedIds } = await openReport({
      title: 'Many',
      evaluations: [{ name: 'test', evaluation }],
    });
    await section.getByText('Show more (250 left)').click();
    expect(await getListedIds()).toHaveLength(400);
    await section.getByLabel('Search').fill('call-449');
    expect(await getListedIds()).toEqual(['call-449']);
  });

  it.each([
    '</script><img src=x onerror=alert(1)>',
    '"></title><img>',
    '<!--<script>',
    "=1+1 $& &lt;'",
  ])('escapes %s in every field', async (text) => {
    const turns = [{ speaker: 'user', text, state: { [text]: { [text]: text } } }];
    const evaluation = await evaluate(
      createNativeGold([{ id: text, split: 'test', turns }]),
      createPredictions({ [text]: [{}] }),
    );
    const input = {
      title: text,
      evaluations: [{ name: text, evaluation }],
      stages: [{ name: text, seconds: 1, cached: false }],
      facts: { [text]: text },
      notes: [text],
    };
    // The Content Security Policy is bypassed, so that only the escaping is tested.
    const { page, problems, section, getListedIds } = await openReport(input, { bypassCSP: true });
    await section.getByLabel('Domain or slot').selectOption({ index: 2 });
    expect(await getListedIds()).toEqual([text]);
    expect(await page.locator('h1, dt, dd, li, .round p').allTextContents()).toEqual(
      Array(5).fill(text),
    );
    expect(await section.locator('.round td').allTextContents()).toEqual([
      `${text}.${text}`,
      text,
      '–',
      'missed',
    ]);
    expect(await page.getByLabel('JGA by domain').textContent()).toContain(text.slice(-30));
    expect(await page.title()).toBe(text);
    expect(await page.locator('img').count()).toBe(0);
    expect(problems).toEqual([]);
  });
});
