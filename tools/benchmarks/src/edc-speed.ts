/**
 * Times EDC on bart-base in the lean layout, then the paper's layout in PyTorch, on the same dialogs.
 * Usage: npx tsx tools/benchmarks/src/edc-speed.ts training|prediction PATH [lower|multiwoz] [DIALOGS]
 */
import { prepareJob, runPeer } from './edc-peer.js';
import { createEdcTraining, timePrediction } from './edc-timing.js';
import { timeSteps } from './steps.js';

const [task, path, spelling = 'lower', count = '16'] = process.argv.slice(2);
if (task !== 'training' && task !== 'prediction')
  throw new Error('The first argument must be "training" or "prediction".');
const job = await prepareJob(path!, Number(count), spelling);
const seconds =
  task === 'training'
    ? (await timeSteps(createEdcTraining(job))).seconds
    : await timePrediction(job);
const ours = { seconds, megabytes: process.resourceUsage().maxRSS / 1024 };
const paper = await runPeer<typeof ours>(task, job);
console.table({ ours, paper });
console.log(`${(paper.seconds / seconds).toFixed(2)}x as fast`);
