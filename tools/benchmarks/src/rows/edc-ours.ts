/**
 * Slotflow's side of the EDC benchmark. Usage: edc-ours.ts PATH DIALOGS [DIRECTORY --count]
 * With --count, it also writes the peer's input files to DIRECTORY.
 */
import { prepareJob, writeJob } from '../edc-peer.js';
import { createEdcTraining } from '../edc-timing.js';
import { COUNT_FLAG } from '../row.js';
import { countMatmulFlops, timeSteps } from '../steps.js';

const [path, count, directory] = process.argv.slice(2);
const job = await prepareJob(path!, Number(count), 'multiwoz');
if (process.argv.includes(COUNT_FLAG)) {
  await writeJob(directory!, job);
  console.log(await countMatmulFlops(createEdcTraining(job)));
} else {
  const { width, heads, feedForward, encoderLayers, decoderLayers } = job.packing.sizes;
  const queries = job.samples.flatMap((sample) => sample.queries).length;
  const { seconds } = await timeSteps(createEdcTraining(job));
  const answer = { queries, width, heads, feedForward, encoderLayers, decoderLayers };
  console.log(JSON.stringify({ seconds, answer }));
}
