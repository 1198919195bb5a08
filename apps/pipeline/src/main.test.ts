import { existsSync } from 'node:fs';

import { PROTOCOL_NAMES } from '@slotflow/evaluate';
import { describe, expect, it } from 'vitest';

import {
  createDemoRecords,
  createUserWithRun,
  getTinyRunCommand,
  toJsonLines,
} from './user.fixture.js';

const user = createUserWithRun();
const [first, second] = createDemoRecords();
const systemStateDialog = {
  id: 's',
  turns: [{ speaker: 'system', text: 'Hi', state: { a: { b: 'c' } } }],
};

describe('invalid input exits 2 with one message, and preserves previous outputs', () => {
  it.each([
    ['an empty file', '', /bad.jsonl: .*empty\. Fill/],
    [
      'a truncated file',
      toJsonLines([first, second]).slice(0, -20),
      /bad.jsonl, line 2: .*cut off.*\. Put/,
    ],
    ['an unrecognised file', 'Dear diary\n', /bad.jsonl: .*\. The formats are/],
    ['a repeated id', toJsonLines([first, first]), /bad.jsonl, line 2 .*repeated.*\. Give/],
    [
      'a state on a system turn',
      toJsonLines([systemStateDialog]),
      /bad.jsonl, line 1 .*system turn.*\. Put/,
    ],
  ])('%s', async (_, content, message) => {
    const before = user.snapshotFiles('out');
    user.writeFile('bad.jsonl', content);
    expect(await user.expectInputError(getTinyRunCommand('bad.jsonl'))).toMatch(message);
    expect(user.snapshotFiles('out')).toEqual(before);
  });

  it.each([
    ['run --data nowhere', /nowhere: no such file or directory\. Check the path/],
    ['run --dat data.jsonl', /unknown option '--dat'.*Did you mean --data\?/],
    ['rnu', /unknown command 'rnu'.*Did you mean run\?/],
    ['run --out ', /'--out <dir>' has an empty value/],
    ['run --min-jga 101', /--min-jga.*Expected a fraction/],
    ['run --min-jga 0.5 --until pack', /--min-jga needs a score/],
    ['compare out out --set ingest.domains=[a]', /--recipe and --set require --gold/],
    ['run --set train.epoch=3', /Did you mean "train.epochs"\?/],
  ])('slotflow %s', async (line, message) => {
    const before = user.snapshotFiles('out');
    expect(await user.expectInputError(line)).toMatch(message);
    expect(user.snapshotFiles('out')).toEqual(before);
  });
});

it('rejects --device gpu without a GPU, even if every stage is cached', async () => {
  const noGpu = { env: { CUDA_VISIBLE_DEVICES: '-1' } };
  expect(await user.expectInputError(`${getTinyRunCommand()} --device gpu`, noGpu)).toMatch(
    /a GPU was requested.*--device cpu/,
  );
});

it('names every protocol in its help', async () => {
  const { stdout } = await user.expectSuccess('score --help');
  for (const name of PROTOCOL_NAMES) expect(stdout).toContain(name);
});

it('exits 0 when the reader closes the stdout pipe', async () => {
  const { child, ended } = user.startCommand('export data.jsonl');
  const exited = new Promise((resolve) => child.once('exit', resolve));
  child.stdout.destroy();
  await ended.catch(() => undefined);
  expect(await exited).toBe(0);
});

it('keeps its exit code when stdout and stderr are closed', async () => {
  const { child, ended } = user.startCommand('score --gold data.jsonl --pred out --min-jga 99');
  const exited = new Promise((resolve) => child.once('exit', resolve));
  child.stdout.destroy();
  child.stderr.destroy();
  await ended.catch(() => undefined);
  expect(await exited).toBe(3);
});

it
  .skipIf(!existsSync('/dev/full'))
  .each(['--help', 'export data.jsonl', 'score --gold data.jsonl --pred out'])(
  'exits 1 with one line when stdout is full: %s',
  async (line) => {
    const commandPrefix = ['sh', '-c', 'exec "$@" > /dev/full', 'sh'];
    const { stderr } = await user.expectExit(1, line, { commandPrefix });
    expect(stderr).toMatch(/^slotflow: stdout cannot be written \(ENOSPC.*\n$/);
  },
);

it('exits 1 when stdout fills during its last write', async () => {
  const commandPrefix = ['sh', '-c', 'ulimit -f 1 && exec "$@" > truncated.json', 'sh'];
  const { stderr } = await user.expectExit(1, 'score --gold data.jsonl --pred out --json', {
    commandPrefix,
  });
  expect(stderr).toMatch(/^slotflow: stdout cannot be written.*\n$/);
});

describe('module loading', () => {
  const createHookSource = (log) => `
    import { appendFileSync } from 'node:fs';
    export function resolve(name, context, next) {
      appendFileSync(${JSON.stringify(log)}, name + '\\n');
      return next(name, context);
    }`;

  it.each([
    ['--help', []],
    ['ingest data.jsonl --out ingested', ['core', 'ingest']],
    ['export data.jsonl', ['core', 'ingest']],
    ['score --gold out/predictions.json --pred out', ['core', 'evaluate', 'ingest/state-files']],
    ['score --gold data.jsonl --pred out', ['core', 'evaluate', 'ingest', 'ingest/state-files']],
  ])('`%s` imports only %j, and no TensorFlow runtime', async (line, packages) => {
    user.writeFile('imports.log', '');
    user.writeFile('hook.mjs', createHookSource(user.getPath('imports.log')));
    user.writeFile(
      'register.mjs',
      `(await import('node:module')).register('./hook.mjs', import.meta.url);`,
    );
    const env = {
      NODE_OPTIONS: '--import ./register.mjs',
      SLOTFLOW_RUNTIME: user.getPath('runtime'),
    };
    await user.expectSuccess(line, { env });
    expect(user.readFile('imports.log')).toContain('commander');
    const workspaceImports = user.readFile('imports.log').match(/(?<=^@slotflow\/).*/gm) ?? [];
    // Every command but `--help` also loads runner.
    const expected = packages.length > 0 ? [...packages, 'runner'] : [];
    expect([...new Set(workspaceImports)].sort()).toEqual(expected);
    expect(existsSync(user.getPath('runtime'))).toBe(false);
  });
});

it('reports missing requirements and their installation commands in `doctor`', async () => {
  const env = { SLOTFLOW_RUNTIME: user.getPath('runtime'), CXX: user.getPath('no-compiler') };
  const { stdout } = await user.expectExit(1, 'doctor', { env });
  expect(stdout).toMatch(/^missing +C\+\+ compiler .*apt-get install g\+\+/m);
});
