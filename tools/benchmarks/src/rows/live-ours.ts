/**
 * Slotflow's side of the live benchmark: the median latency of a dialog's last utterance. Usage:
 * live-ours.ts DIRECTORY
 */
import { loadTracker } from '@slotflow/track';

import { computeQuantile } from '../quantile.js';
import { getLayerSizes, readJob } from './accurate-job.js';

const job = await readJob(process.argv[2]!);
const tracker = await loadTracker(job);
const [seconds, rounds] = [[] as number[], {} as Record<string, number>];
for (const { id, turns } of job.dialogs) {
  const conversation = tracker.open();
  let [roundCount, latency] = [0, 0];
  // A system utterance is only buffered, so the user utterance's latency includes both.
  for (const { speaker, text } of turns) {
    const startTime = performance.now();
    if (await conversation.add(speaker, text)) roundCount++;
    latency = (performance.now() - startTime) / 1000;
  }
  conversation.end();
  seconds.push(latency);
  rounds[id] = roundCount;
}
await tracker.close();
const answer = { rounds, ...getLayerSizes(job) };
console.log(JSON.stringify({ seconds: computeQuantile(seconds, 0.5), answer }));
