/** `SLOTFLOW_KILLS=100` sets the number of kills, and `SLOTFLOW_KILL_SEED` seeds their timing. */
import { mkdirSync, watch } from 'node:fs';

import { createRandom } from '@slotflow/core';
import { expect, it } from 'vitest';

import { createUserWithReferenceRun, getLongRunCommand } from './reference.fixture.js';

const KILL_COUNT = Number(process.env.SLOTFLOW_KILLS ?? 4);
const random = createRandom('kills', process.env.SLOTFLOW_KILL_SEED ?? 1);
const user = createUserWithReferenceRun();

const STAGES =
  'ingest,ontology,label,pack,train,predict dev,predict test,check,evaluate,publish'.split(',');
/** The stages in which one trial can be killed, in order. Train has triple weight. */
const TARGET_STAGES = STAGES.flatMap((stage) =>
  stage === 'train' ? [stage, stage, stage] : [stage],
);
const SIGNALS = ['SIGKILL', 'SIGKILL', 'SIGINT', 'SIGTERM'];
const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };
/** An estimate, because run.json does not record the duration of publishing. */
const PUBLISH_SECONDS = 0.02;

/**
 * Runs the command, and sends `signal` at a random time during `stage`. Returns the interrupted
 * stage.
 */
async function killDuringStage(stage, signal, trial) {
  const stageRecord = user.readJson('reference/run.json').stages.find(({ name }) => name === stage);
  const seconds =
    (stageRecord?.seconds ?? PUBLISH_SECONDS) /
    TARGET_STAGES.filter((entry) => entry === stage).length ** 0.5;
  const delay = random.next() * seconds * 1000;
  const { child, ended } = user.startCommand(
    getLongRunCommand(`${trial}/out`),
    user.getCacheOptions(`${trial}/cache`),
  );
  let [reachedIndex, timer, interruptedStage] = [-1];

  function enterStage(index) {
    reachedIndex = Math.max(reachedIndex, index);
    if (reachedIndex < STAGES.indexOf(stage)) return;
    timer ??= setTimeout(
      () => child.kill(signal) && (interruptedStage = STAGES[reachedIndex]),
      delay,
    );
  }

  const watchers = [
    watch(user.getPath(`${trial}/cache`), () => enterStage(0)),
    watch(user.getPath(`${trial}/out`), () => enterStage(STAGES.length - 1)),
  ];
  child.stderr.on('data', (chunk) => {
    for (const [, name] of String(chunk).matchAll(/^(.*): (?:cached|done in)/gm))
      enterStage(STAGES.indexOf(name) + 1);
  });
  const result = await ended;
  clearTimeout(timer);
  for (const watcher of watchers) watcher.close();

  expect(result.stderr).not.toMatch(/waiting|damaged|^\s+at /im);
  // A late signal may arrive after the last abort check, or after the handler is removed.
  const isLate =
    interruptedStage === undefined ||
    STAGES.indexOf(interruptedStage) >= STAGES.indexOf('evaluate');
  const expectedExits = [EXIT_CODES[signal] ?? signal, ...(isLate ? [0, signal] : [])];
  expect(expectedExits, result.stderr).toContain(result.code ?? result.signal);
  return result.code === 0 ? undefined : interruptedStage;
}

it(
  `resumes immediately after each of ${KILL_COUNT} kills, and produces the files of an uninterrupted run`,
  async ({ annotate }) => {
    const kills = [];
    for (let trial = 0; kills.length < KILL_COUNT; trial++) {
      const name = `trial-${trial}`;
      for (const directory of ['cache', 'out'])
        mkdirSync(user.getPath(`${name}/${directory}`), { recursive: true });
      const selectedIndices = random
        .toShuffled([...TARGET_STAGES.keys()])
        .slice(0, KILL_COUNT - kills.length);
      for (const targetStage of TARGET_STAGES.filter((_, index) =>
        selectedIndices.includes(index),
      )) {
        const signal = random.pick(SIGNALS);
        const stage = await killDuringStage(targetStage, signal, name);
        if (stage) kills.push([stage, signal]);
      }
      const { stderr } = await user.expectSuccess(
        getLongRunCommand(`${name}/out`),
        user.getCacheOptions(`${name}/cache`),
      );
      expect(stderr).not.toMatch(/waiting|damaged/i);
      user.expectReferenceOutputs(`${name}/out`);
    }
    const formatKillCount = (name) =>
      `${name} ${kills.filter((entry) => entry.includes(name)).length}`;
    await annotate(`Kills: ${[...STAGES, ...new Set(SIGNALS)].map(formatKillCount).join(', ')}`);
  },
  300_000 + KILL_COUNT * 30_000,
);
