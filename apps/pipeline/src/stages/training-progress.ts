import type { Reporter } from '@slotflow/runner';
import type { History, TrainProgress } from '@slotflow/train';

import { appendCaveats } from '../summary.js';

/** Creates a callback that reports training progress under the name `task`. */
export function createTrainingProgressHandler(
  task: string,
  reporter: Reporter,
  caveats: readonly string[] = [],
): (progress: TrainProgress) => void {
  return ({ done, total, epochs, history, device }) => {
    const formatLatest = (
      metric: keyof History[number],
      formatValue: (value: number) => string,
    ): string[] => {
      const value = history.findLast((point) => point[metric] !== undefined)?.[metric];
      return value === undefined ? [] : [formatValue(value)];
    };
    const parts = [
      `epoch ${Math.ceil((done * epochs) / total)}/${epochs} on the ${device.toUpperCase()}`,
      ...formatLatest('loss', (loss) => `loss ${loss.toFixed(3)}`),
      ...formatLatest('devJga', (jga) =>
        appendCaveats(`dev JGA ${(100 * jga).toFixed(1)} (strict)`, caveats),
      ),
      ...formatLatest('devF1', (f1) => `dev span F1 ${(100 * f1).toFixed(1)}`),
    ];
    reporter.progress(task, done, total, parts.join(', '));
  };
}
