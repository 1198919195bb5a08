import { existsSync, readdirSync, rmSync } from 'node:fs';

import { beforeAll, expect, it } from 'vitest';

import {
  listQueuedTasks,
  requireSlurm,
} from '../../../../packages/runner/src/executors/slurm.fixture.js';
import {
  createDemoRecords,
  createSharedUser,
  toJsonLines,
  waitUntil,
  WEIGHTS,
} from '../user.fixture.js';

const user = createSharedUser();
const GRID = {
  data: '../data.jsonl',
  recipes: '../tiny.json',
  variants: {
    '=1+1': { 'train.epochs': 12, evaluate: [{ name: 'dev', split: 'dev', protocol: 'trippy' }] },
  },
  seeds: [1, 2],
};
const SWEEP = 'sweep grids/grid.json --out swept';
const getRunDirectories = () =>
  user.readJson('swept/sweep.json').runs.map(({ folder }) => `swept/${folder}`);
let firstResult;

beforeAll(async () => {
  user.writeFile('grids/grid.json', GRID);
  firstResult = await user.expectSuccess(SWEEP);
});

it('runs each seed, scores only dev, and reports the mean with its caveats', () => {
  const directories = getRunDirectories();
  const runs = directories.map((directory) => user.readJson(`${directory}/run.json`));
  expect(runs.map(({ recipe }) => [recipe.seed, recipe.train.epochs])).toEqual([
    [1, 12],
    [2, 12],
  ]);
  expect(existsSync(user.getPath(`${directories[0]}/predictions.json`))).toBe(false);
  const [a, b] = directories.map((directory) => user.readJson(`${directory}/metrics.json`).dev.jga);
  expect(user.readJson('swept/sweep.json').rows).toMatchObject([
    { evaluation: 'dev', protocol: 'trippy', runs: 2, failed: 0, mean: (a + b) / 2 },
  ]);
  expect(firstResult.stdout).toMatch(/ trippy +2 +0 .* \[1\] \[2\]\n\[1\] No variant list/);
  expect(firstResult.stdout).toContain('[2] This split chose the weights.');
  expect(user.readFile('swept/sweep.csv')).toMatch(
    /"'=1\+1","dev","trippy",2,0,.*"No variant list/,
  );
});

it('reruns only the run whose outputs are missing', async () => {
  const weights = `${getRunDirectories()[1]}/${WEIGHTS}`;
  const [table, digest] = [user.readFile('swept/sweep.csv'), user.digestFile(weights)];
  rmSync(user.getPath(weights));
  expect((await user.expectSuccess(SWEEP)).stderr).toContain('1 of 2 tasks to run');
  expect([user.readFile('swept/sweep.csv'), user.digestFile(weights)]).toEqual([table, digest]);
});

it('continues after a failed run, and reruns it once its data is corrected', async () => {
  const line = 'sweep grids/two.json --out two';
  user.writeFile('grids/two.json', { ...GRID, data: ['../other.jsonl', GRID.data], seeds: 1 });
  user.writeFile('other.jsonl', 'Dear diary\n');
  expect(await user.expectInputError(line)).toMatch(/other.jsonl: .*The formats are/);
  expect(user.readJson('two/sweep.json').rows).toMatchObject([
    { runs: 0, failed: 1 },
    { runs: 1, failed: 0 },
  ]);
  user.writeFile('other.jsonl', toJsonLines(createDemoRecords()));
  expect((await user.expectSuccess(line)).stderr).toContain('1 of 2 tasks to run');
});

it.each([
  [
    'setting',
    { 'train.learningRat': [0.1, 0.2] },
    /grids\/bad.json: .*Did you mean "train.learningRate"/,
  ],
  [
    'gold',
    { evaluate: [[{ name: 'dev', split: 'dev', gold: 'nowhere' }]] },
    /nowhere: no such file/,
  ],
])('rejects a misspelt %s before any run starts', async (_, set, message) => {
  user.writeFile('grids/bad.json', { ...GRID, variants: undefined, set });
  expect(await user.expectInputError('sweep grids/bad.json --out bad')).toMatch(message);
  expect(existsSync(user.getPath('bad'))).toBe(false);
});

it.for([
  ['local', 'SIGINT', { code: 130 }],
  ['local', 'SIGKILL', { signal: 'SIGKILL' }],
  ['slurm', 'SIGINT', { code: 130 }],
])(
  'stops its %s runs, which save checkpoints, on %s',
  async ([executor, signal, expectedExit], test) => {
    const out = `${executor}-${signal}`;
    const env = { ...(executor === 'slurm' && requireSlurm(test)), SLOTFLOW_CACHE: `${out}-cache` };
    user.writeFile('grids/long.json', {
      ...GRID,
      variants: undefined,
      set: { 'train.epochs': 1e5 },
    });
    const line = `sweep grids/long.json --out ${out} --jobs 1 --executor ${executor}`;
    const { child, ended } = user.startCommand(line, { env });
    test.onTestFinished(() => void child.kill());
    await waitUntil(() =>
      expect(readdirSync(user.getPath(`${out}-cache/stages`)).join('\n')).toMatch(/^train-\w+$/m),
    );
    child.kill(signal);
    expect(await ended).toMatchObject(expectedExit);
    if (executor === 'slurm') expect(listQueuedTasks('slotflow-run')).toEqual([]);
    const logs = readdirSync(user.getPath(out), { recursive: true }).filter((name) =>
      name.endsWith('/log'),
    );
    expect(logs).toHaveLength(1);
    await waitUntil(() =>
      expect(user.readFile(`${out}/${logs[0]}`)).toContain('stopped by SIGTERM'),
    );
    const { stdout } = await user.expectSuccess('cache', { env });
    expect(stdout).toContain('checkpoint of an unfinished run');
  },
);
