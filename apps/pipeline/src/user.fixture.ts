/** Simulates a command-line user, with a temporary working directory, a cache and the built CLI. */
import { spawn } from 'node:child_process';
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

import { dialogToJson } from '@slotflow/core';
import { generateDemo } from '@slotflow/ingest';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';

const BIN = fileURLToPath(new URL('../bin/slotflow.js', import.meta.url));

export const TINY = {
  model: { width: 16, heads: 2, feedForward: 16, encoderLayers: 1, queryLayers: 1 },
  train: { epochs: 2, devChecks: 1, behaviors: 0 },
};
export const WEIGHTS = 'model/model.safetensors';

/** Generates a small demo corpus as native JSON Lines records. */
export function createDemoRecords(sizes = { train: 16, dev: 3, test: 4 }) {
  return generateDemo(1, sizes).map((dialog) => JSON.parse(dialogToJson(dialog)));
}

/** Creates a dialog record with only user turns. Each of `rounds` is `[text, state]`. */
export function createRecord(id, split, ...rounds) {
  return { id, split, turns: rounds.map(([text, state]) => ({ speaker: 'user', text, state })) };
}

export function toJsonLines(records) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

/** Waits until `check` stops throwing, and returns its value. */
export function waitUntil(check) {
  return vi.waitFor(check, { timeout: 120_000, interval: 20 });
}

/** Creates a user. Its `setUp` creates the working directory with `data.jsonl` and `tiny.json`. */
function createUser() {
  const root = join(tmpdir(), `slotflow-app-${randomUUID()}`);
  const cache = join(root, 'cache');
  const getPath = (name) => join(root, 'work', name);
  const children = [];
  const readFile = (name) => readFileSync(getPath(name), 'utf8');

  function writeFile(name, content) {
    mkdirSync(dirname(getPath(name)), { recursive: true });
    writeFileSync(getPath(name), typeof content === 'string' ? content : JSON.stringify(content));
  }

  /**
   * Spawns the CLI with `line` split at spaces, then `extraArgs` unsplit. `commandPrefix` wraps
   * Node.
   */
  function startCommand(line, { extraArgs = [], env = {}, cwd = '.', commandPrefix = [] } = {}) {
    const [program, ...args] = [
      ...commandPrefix,
      process.execPath,
      BIN,
      ...line.split(' '),
      ...extraArgs,
    ];
    const child = spawn(program, args, {
      cwd: getPath(cwd),
      env: { ...process.env, SLOTFLOW_CACHE: cache, ...env },
    });
    const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
      ([[code, signal], stdout, stderr]) => ({ code, signal, stdout, stderr }),
    );
    children.push(child);
    return { child, ended };
  }

  async function expectExit(code, line, options) {
    const result = await startCommand(line, options).ended;
    expect(result.code, result.stderr).toBe(code);
    return result;
  }

  return {
    setUp() {
      writeFile('data.jsonl', toJsonLines(createDemoRecords()));
      writeFile('tiny.json', TINY);
    },
    cache,
    getPath,
    readFile,
    writeFile,
    startCommand,
    expectExit,
    readJson: (name) => JSON.parse(readFile(name)),
    digestFile: (name) => hash('sha256', readFileSync(getPath(name))),
    expectSuccess: (line, options) => expectExit(0, line, options),
    /** Expects exit 2 with one message and no stack trace, and returns the message. */
    async expectInputError(line, options) {
      const { stderr } = await expectExit(2, line, options);
      expect(stderr).not.toMatch(/^\s+at /m);
      const messages = stderr.match(/^slotflow: .*$/gm);
      expect(messages).toHaveLength(1);
      expect(stderr.endsWith(`${messages[0]}\n`)).toBe(true);
      return messages[0];
    },
    /** Returns the digest of every file under `directory`, by relative path. */
    snapshotFiles(directory) {
      const files = readdirSync(getPath(directory), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name));
      return Object.fromEntries(
        files.map((file) => [
          relative(getPath(directory), file),
          hash('sha256', readFileSync(file)),
        ]),
      );
    },
    remove() {
      for (const child of children) child.kill('SIGKILL');
      rmSync(root, { recursive: true, maxRetries: 5 });
    },
  };
}

/** Creates a user whose directory is removed when the test ends. */
export function createTestUser() {
  const user = createUser();
  user.setUp();
  onTestFinished(user.remove);
  return user;
}

/** Creates a user that all tests in a file share. */
export function createSharedUser() {
  const user = createUser();
  beforeAll(user.setUp);
  afterAll(user.remove);
  return user;
}

/** Creates a shared user, and runs the tiny recipe into `out` before the tests. */
export function createUserWithRun() {
  const user = createSharedUser();
  beforeAll(async () => {
    user.firstRun = await user.expectSuccess(getTinyRunCommand());
  });
  return user;
}

/** Returns the command line that runs the tiny recipe on `data`. */
export function getTinyRunCommand(data = 'data.jsonl', out = 'out') {
  return `run --recipe tiny.json --data ${data} --out ${out}`;
}
