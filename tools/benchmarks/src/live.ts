/**
 * Benchmarks tracking on a corpus's test split: start-up, latency, memory, agreement of live with batch, and bulk speed.
 * Usage: npx tsx tools/benchmarks/src/live.ts MODEL PATH [start,latency,memory,agreement,bulk]
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';

import {
  dialogTable,
  dialogToJson,
  getRounds,
  predictionTable,
  stateToTree,
  stripGold,
} from '@slotflow/core';
import { readDialogs } from '@slotflow/ingest';
import { loadModel, loadTracker, predictDialogs } from '@slotflow/track';

import { createSlotflowCommand, measureCommand, withTemporaryDirectory } from './measure.js';
import { computeQuantile } from './quantile.js';
import { selectEntries } from './select-entries.js';

const OPEN_CONVERSATIONS = 10_000;
const TIMED_CONVERSATIONS = 100;
const JOINED_UTTERANCES = 120;
const LAST_ROUND = 20;

const [directory = '', path = '', checks] = process.argv.slice(2);
const dialogs = await Array.fromAsync(dialogTable.rows(readDialogs(path, { split: 'test' })));
const utterances = dialogs.flatMap(({ turns }) => turns);

/**
 * Compares live and batch predictions on all test dialogs concurrently. A third of the
 * conversations are serialized and restored at each round, and three concatenated dialogs exceed
 * the window size.
 */
async function measureAgreement(): Promise<object> {
  const longDialogs = [0, 1, 2].map((part) => ({
    ...dialogs[part]!,
    turns: utterances.slice(part * JOINED_UTTERANCES, (part + 1) * JOINED_UTTERANCES),
  }));
  const allDialogs = [...dialogs, ...longDialogs];
  const model = await loadModel(directory);
  const batch = await Array.fromAsync(
    predictionTable.rows(predictDialogs(dialogTable.batches(allDialogs), model)),
  );
  model.session.close();
  const tracker = await loadTracker(directory);
  let [rounds, different] = [0, 0];
  await Promise.all(
    allDialogs.map(async ({ turns }, index) => {
      let [conversation, round] = [tracker.open(), 0];
      for (const { speaker, text } of turns) {
        const answer = await conversation.add(speaker, text);
        if (!answer) continue;
        const expected: unknown = JSON.parse(
          JSON.stringify(stateToTree(batch[index]!.rounds[round++]!.state)),
        );
        rounds++;
        if (!isDeepStrictEqual(answer.state, expected)) different++;
        if ((index + round) % 3 > 0) continue;
        conversation.end();
        conversation = tracker.open(JSON.parse(JSON.stringify(conversation)));
      }
    }),
  );
  await tracker.close();
  if (different > 0) process.exitCode = 1;
  return { rounds, different };
}

/**
 * Measures the latency of one utterance at a time. Test dialogs are concatenated, so that every
 * conversation reaches `LAST_ROUND`.
 */
async function measureLatency(): Promise<object> {
  const tracker = await loadTracker(directory);
  const byRound = Array.from({ length: LAST_ROUND }, (): number[] => []);
  let next = 0;
  for (let count = 0; count < TIMED_CONVERSATIONS; count++) {
    const conversation = tracker.open();
    for (let round = 0; round < LAST_ROUND;) {
      const { speaker, text } = utterances[next++ % utterances.length]!;
      const startTime = performance.now();
      if (await conversation.add(speaker, text))
        byRound[round++]!.push(performance.now() - startTime);
    }
    conversation.end();
  }
  await tracker.close();
  const getQuantileMs = (times: number[], fraction: number): number =>
    Number(computeQuantile(times, fraction).toFixed(2));
  return {
    medianMs: getQuantileMs(byRound.flat(), 0.5),
    p99Ms: getQuantileMs(byRound.flat(), 0.99),
    slowestMs: getQuantileMs(byRound.flat(), 1),
    round2Ms: getQuantileMs(byRound[1]!, 0.5),
    round20Ms: getQuantileMs(byRound.at(-1)!, 0.5),
    slowestRoundMs: Math.max(...byRound.map((times) => getQuantileMs(times, 0.5))),
  };
}

/** Measures the time from starting slotflow track to its first response. */
async function measureStartup(): Promise<object> {
  const [program, ...args] = createSlotflowCommand('track', '--model', directory);
  const startTime = performance.now();
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(`${JSON.stringify({ id: 1, speaker: 'user', text: utterances[0]!.text })}\n`);
  await once(child.stdout, 'data');
  const seconds = Number(((performance.now() - startTime) / 1000).toFixed(2));
  await once(child, 'close');
  return { seconds };
}

/**
 * Measures peak memory with `OPEN_CONVERSATIONS` conversations, adding three utterances to each and
 * then two more.
 */
async function measureMemory(): Promise<object> {
  const tracker = await loadTracker(directory);
  const conversations = Array.from({ length: OPEN_CONVERSATIONS }, () => tracker.open());
  for (const [from, to] of [
    [0, 3],
    [3, 5],
  ]) {
    await Promise.all(
      conversations.flatMap((conversation, index) =>
        dialogs[index % dialogs.length]!.turns.slice(from, to).map(({ speaker, text }) =>
          conversation.add(speaker, text),
        ),
      ),
    );
  }
  await tracker.close();
  return {
    conversations: conversations.length,
    peakMegabytes: Math.round(process.resourceUsage().maxRSS / 1024),
  };
}

/** Times slotflow predict end to end, on the split as unlabelled JSON Lines and on ten copies. */
function measureBulkSpeed(): Promise<object> {
  return withTemporaryDirectory(async (temporaryDirectory) => {
    const costs = [];
    for (const copies of [1, 10]) {
      const [logs, out] = [
        join(temporaryDirectory, 'logs.jsonl'),
        join(temporaryDirectory, `states-${copies}.jsonl`),
      ];
      const allDialogs = Array.from({ length: copies }, () => dialogs).flat();
      const lines = allDialogs.map((dialog, id) =>
        dialogToJson({ ...stripGold(dialog), id: `${id}` }),
      );
      await writeFile(logs, lines.join('\n'));
      const predict = createSlotflowCommand(
        'predict',
        '--model',
        directory,
        '--data',
        logs,
        '--out',
        out,
      );
      const { seconds, megabytes } = await measureCommand(predict);
      const rounds = allDialogs.flatMap(getRounds).length;
      costs.push({ rounds, seconds, roundsPerSecond: Math.round(rounds / seconds), megabytes });
    }
    return costs;
  });
}

for (const [name, check] of selectEntries(
  {
    start: measureStartup,
    latency: measureLatency,
    memory: measureMemory,
    agreement: measureAgreement,
    bulk: measureBulkSpeed,
  },
  checks,
))
  console.log(name, await check());
