/** Writes progress and notes to stderr: a progress bar on a TTY, and plain lines otherwise. */
import { escapeUnprintable } from '@slotflow/core';
import { formatDuration, type Reporter } from '@slotflow/runner';
import { SingleBar } from 'cli-progress';

const LOG_INTERVAL_MS = 15_000;
/** Tasks shorter than this delay show no progress. */
const PROGRESS_DELAY_MS = 500;

/** Escapes the unprintable characters in `text`, except newlines, for terminal output. */
export function escapeLines(text: string): string {
  return text.split('\n').map(escapeUnprintable).join('\n');
}

export function createReporter(stream: NodeJS.WriteStream = process.stderr): Reporter {
  const notes: string[] = [];
  let current:
    { task: string; startTime: number; initialCount: number; lastPrintTime: number } | undefined;
  let bar: SingleBar | undefined;

  function hideBar(): void {
    bar?.stop();
    bar = undefined;
  }

  function writeStatus(text: string): void {
    hideBar();
    stream.write(`${escapeLines(text)}\n`);
  }

  return {
    notes,
    status: writeStatus,
    note(text) {
      if (notes.includes(text)) return;
      notes.push(text);
      writeStatus(text);
    },
    progress(task, done, total, detail = '') {
      const now = performance.now();
      // The rate is measured from `initialCount`, which is nonzero for a resumed run.
      if (current?.task !== task)
        current = { task, startTime: now, initialCount: done, lastPrintTime: now };
      if (
        now - current.startTime < PROGRESS_DELAY_MS ||
        done <= current.initialCount ||
        !(total > 0)
      )
        return;
      const remainingSeconds =
        (((now - current.startTime) / 1000) * (total - done)) / (done - current.initialCount);
      const text = [
        `${Math.floor((100 * done) / total)}%`,
        `${formatDuration(remainingSeconds)} left`,
        detail,
      ]
        .filter(Boolean)
        .join(', ');
      if (stream.isTTY) {
        if (!bar) {
          bar = new SingleBar({
            stream,
            format: '{task} [{bar}] {text}',
            barsize: 24,
            clearOnComplete: true,
            linewrap: true,
          });
          bar.start(total, done, { task, text });
        }
        bar.setTotal(total);
        bar.update(done, { task, text });
      } else if (now - current.lastPrintTime >= LOG_INTERVAL_MS) {
        current.lastPrintTime = now;
        writeStatus(`${task}: ${text}`);
      }
    },
    finish() {
      hideBar();
      current = undefined;
    },
  };
}
