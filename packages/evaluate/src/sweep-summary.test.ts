import { expect, it } from 'vitest';

import { formatSweepCsv, summarizeRuns, tabulateSweep } from './sweep-summary.js';

const createRun = (jga, caveats = [], cell = { recipe: 'quick' }) => ({
  cell,
  scores: jga === undefined ? undefined : { dev: { protocol: 'strict', jga, caveats } },
});

it('returns the mean and sample deviation of completed runs, and counts failed runs', () => {
  const rows = summarizeRuns([
    createRun(0.5),
    createRun(undefined),
    createRun(0.7, ['Oracle.']),
    createRun(0.9),
  ]);
  const { table, footnotes } = tabulateSweep(rows);
  expect([...table, footnotes]).toEqual([
    'recipe,evaluation,protocol,runs,failed,mean JGA,sd,min,max,caveats'.split(','),
    ['quick', 'dev', 'strict', 3, 1, '70.00', '20.00', '50.00', '90.00', '[1]'],
    ['[1] Oracle.'],
  ]);
});

it('omits the deviation for a single run', () => {
  expect(formatSweepCsv(summarizeRuns([createRun(0.5)]))).toContain('"strict",1,0,0.5,,0.5,0.5,""');
});

it.each(['=A1', '+1', '-1', '@SUM(A1)', '\t=1'])('writes %j to the CSV as text', (text) => {
  const csv = formatSweepCsv(summarizeRuns([createRun(0.5, [text], { [text]: text })]));
  expect(csv.split(`"'${text}"`)).toHaveLength(4);
});

it('reports the baseline, the non-empty JGA and the JGA without duplicates', () => {
  const runs = [0.2, 0.4].map((jga) => {
    const run = createRun(0.5);
    const scores = { nonEmpty: { jga }, withoutDuplicates: { jga: jga / 2 }, emptyBaseline: 0.25 };
    Object.assign(run.scores.dev, scores, { selectedWeights: true, duplicateDialogs: 3 });
    return run;
  });
  const { table, footnotes } = tabulateSweep(summarizeRuns(runs));
  const text = [...table.map((row) => row.join(' ')), ...footnotes].join('\n');
  expect(text).toMatch(
    /empty baseline +non-empty JGA +without duplicates.*\n.*25.00 +30.00 +15.00/,
  );
  expect(text).toMatch(/chose the weights\.\n.*earlier split: 3\./);
});
