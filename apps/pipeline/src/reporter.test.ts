import { expect, it, onTestFinished, vi } from 'vitest';

import { createReporter } from './reporter.js';

function createTestReporter({ isTTY }) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const written = [];
  const reporter = createReporter({ isTTY, columns: 100, write: (text) => written.push(text) });
  return { reporter, getOutput: () => written.join('') };
}

it('prints plain lines without a TTY, and estimates remaining time from the resume point', () => {
  const { reporter, getOutput } = createTestReporter({ isTTY: false });
  for (const done of [50, 55, 60, 65]) {
    reporter.progress('train', done, 100, 'epoch 2/3');
    vi.advanceTimersByTime(10_000);
  }
  expect(getOutput()).toBe('train: 60%, 80 s left, epoch 2/3\n');
});

it('draws a bar on a terminal', () => {
  const { reporter, getOutput } = createTestReporter({ isTTY: true });
  reporter.progress('pack', 0, 4);
  vi.advanceTimersByTime(1000);
  reporter.progress('pack', 1, 4);
  reporter.finish();
  expect(getOutput()).toMatch(/pack \[=+-+\] 25%, 3.0 s left/);
});

it('prints a note once, with control characters escaped', () => {
  const { reporter, getOutput } = createTestReporter({ isTTY: false });
  reporter.note('Column \u001b[2J');
  reporter.note('Column \u001b[2J');
  expect(getOutput()).toBe('Column \\u001b[2J\n');
});
