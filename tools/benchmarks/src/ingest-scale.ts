/**
 * Shows that ingest's memory is constant and its time linear: one JSON array of 100 MB, then of 1 GB.
 *
 *     npx tsx tools/benchmarks/src/ingest-scale.ts [SMALL_MB LARGE_MB]
 *
 * Needs the packages built and about 2 GB free in the temporary directory, which it cleans up.
 */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { type Cost, measureCommand, withTemporaryDirectory } from './measure.js';

const MEMORY_LIMIT_MB = 400;
/** The tolerance for run time above linear growth. */
const TIME_TOLERANCE = 1.3;

function createDialogJson(n: number): string {
  const answers = { name: `Lodge ${n % 9973}`, area: `ward ${n % 41}`, nights: `${1 + (n % 7)}` };
  const hotel: Record<string, string> = {};
  const turns = Object.entries(answers).flatMap(([slot, value]) => {
    hotel[slot] = value;
    return [
      { speaker: 'system', text: `Certainly. What should I put down for the ${slot}?` },
      { speaker: 'user', text: `Please make that ${value}.`, state: { hotel: { ...hotel } } },
    ];
  });
  return JSON.stringify({ id: `dialog-${n}`, turns });
}

function* generateCorpus(bytes: number): Generator<string> {
  for (let [n, written] = [0, 0]; written < bytes;) {
    const opening = n === 0 ? '[' : ',';
    const chunk = opening + Array.from({ length: 1000 }, () => createDialogJson(n++)).join(',\n');
    written += chunk.length;
    yield chunk;
  }
  yield ']\n';
}

/** Runs ingest in a child process, to isolate its peak memory. */
const CHILD_SCRIPT = `
  const [url, input, out] = process.argv.slice(1);
  const { splits } = await (await import(url)).ingest(input, out);
  console.log(Object.values(splits).reduce((sum, split) => sum + split.dialogs, 0));`;

function measureIngest(megabytes: number): Promise<Cost> {
  return withTemporaryDirectory(async (directory) => {
    const input = join(directory, 'dialogs.json');
    await writeFile(input, generateCorpus(megabytes * 1e6));
    const url = import.meta.resolve('@slotflow/ingest');
    const args = ['--input-type=module', '-e', CHILD_SCRIPT, url, input, join(directory, 'out')];
    const { stdout, ...cost } = await measureCommand([process.execPath, ...args]);
    console.log(
      `${megabytes} MB, ${stdout.trim()} dialogs: ${cost.seconds.toFixed(1)} s (${cost.cpuSeconds.toFixed(1)} s of CPU), peak ${cost.megabytes.toFixed(0)} MB`,
    );
    return cost;
  });
}

const [smallMb = 100, largeMb = 1000] = process.argv.slice(2).map(Number);
const small = await measureIngest(smallMb);
const large = await measureIngest(largeMb);
// The check uses CPU time, which is less sensitive to other load on the machine.
const ratio = large.cpuSeconds / small.cpuSeconds;
console.log(`${largeMb / smallMb} times the input took ${ratio.toFixed(1)} times the CPU time.`);
if (large.megabytes >= MEMORY_LIMIT_MB || ratio > (TIME_TOLERANCE * largeMb) / smallMb) {
  process.exitCode = 1;
}
