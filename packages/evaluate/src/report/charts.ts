/** Renders charts to SVG when the report is written, so the page contains no plotting code. */
import * as Plot from '@observablehq/plot';
import { formatSlotLabel } from '@slotflow/core';
import { parseHTML } from 'linkedom';

import type { CheckResult } from '../behavior/score-cases.js';
import type { Calibration } from '../calibration.js';
import { ERROR_KINDS, ERROR_NAMES, formatCount, formatPercent, formatQuantity } from '../format.js';
import type { Metrics } from '../metrics.js';
import { Html } from './html.js';
import type { HistoryPoint, StageTime } from './input.js';
import { COLORS } from './style.js';

/** Chart dimensions, in pixels. */
const WIDTH = 540;
const NARROW_WIDTH = 360;
const HEIGHT = 210;
const BAR_HEIGHT = 24;
const CHARACTER_WIDTH = 6.8;

const MAX_LABEL_LENGTH = 34;
const MAX_POINTS = 600;

const PERCENT_AXIS: Plot.ScaleOptions = {
  domain: [0, 1],
  grid: true,
  label: null,
  ticks: 5,
  tickFormat: (fraction: number) => String(Math.round(100 * fraction)),
};

function drawPlot(description: string, options: Plot.PlotOptions): Html {
  const { document } = parseHTML('<html><body></body></html>');
  const svg = Plot.plot({ document, width: WIDTH, height: HEIGHT, className: 'plot', ...options });
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', description);
  return new Html(svg.outerHTML);
}

interface Bar {
  readonly label: string;
  /** The bar's segments, stacked from the left. */
  readonly parts: readonly {
    readonly value: number;
    readonly color: string;
    readonly isTranslucent?: boolean;
  }[];
  /** The text displayed after the bar. */
  readonly note: string;
}

/** Draws horizontal bars. Rows are keyed by index, because truncated labels may be equal. */
function drawBars(
  description: string,
  rows: readonly Bar[],
  x: Plot.ScaleOptions,
  width = WIDTH,
): Html {
  const labels = rows.map(({ label }) => {
    const chars = [...label];
    return chars.length > MAX_LABEL_LENGTH
      ? `…${chars.slice(1 - MAX_LABEL_LENGTH).join('')}`
      : label;
  });
  const computeMargin = (texts: readonly string[]): number =>
    16 + CHARACTER_WIDTH * Math.max(0, ...texts.map(({ length }) => length));
  const ends = rows.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0));
  const parts = rows.flatMap((bar, row) => bar.parts.map((part) => ({ ...part, row })));
  return drawPlot(description, {
    width,
    height: rows.length * BAR_HEIGHT + 34,
    marginTop: 4,
    marginBottom: 30,
    marginLeft: computeMargin(labels),
    marginRight: computeMargin(rows.map(({ note }) => note)),
    x: { domain: [0, Math.max(...ends) || 1], grid: true, label: null, ticks: 4, ...x },
    y: {
      type: 'band',
      label: null,
      padding: 0.25,
      tickSize: 0,
      tickFormat: (row: number) => labels[row],
    },
    color: { type: 'identity' },
    marks: [
      Plot.barX(parts, {
        x: 'value',
        y: 'row',
        fill: 'color',
        fillOpacity: ({ isTranslucent: faint }: Bar['parts'][number]) => (faint ? 0.4 : 1),
      }),
      Plot.text(rows, {
        x: ends,
        y: (_: Bar, row: number) => row,
        text: 'note',
        textAnchor: 'start',
        dx: 6,
      }),
    ],
    opacity: { type: 'identity' },
  });
}

function createFractionBar(label: string, fraction: number, basis: string): Bar {
  return {
    label,
    parts: [{ value: fraction, color: COLORS.accent }],
    note: `${formatPercent(fraction)}% of ${basis}`,
  };
}

export function drawDomainChart({ byDomain }: Metrics): Html {
  const rows = byDomain.toSorted((a, b) => b.jga - a.jga);
  return drawBars(
    'JGA by domain',
    rows.map(({ domain, jga, rounds }) => createFractionBar(domain, jga, formatCount(rounds))),
    PERCENT_AXIS,
  );
}

export function drawKindChart({ byKind }: CheckResult): Html {
  return drawBars(
    'Behavioral accuracy by kind',
    byKind.map(({ kind, accuracy, cases }) =>
      createFractionBar(kind, accuracy ?? 0, formatCount(cases)),
    ),
    PERCENT_AXIS,
  );
}

export function drawSeenChart({ seen, unseen }: Metrics): Html {
  return drawBars(
    'Accuracy on seen and unseen values',
    Object.entries({ seen, unseen }).map(([label, score]) =>
      score?.values
        ? createFractionBar(label, score.accuracy, formatCount(score.values))
        : { label, parts: [{ value: 0, color: COLORS.accent }], note: 'none in the gold' },
    ),
    PERCENT_AXIS,
  );
}

export function drawErrorChart({ errors }: Metrics): Html {
  return drawBars(
    'Errors by kind',
    ERROR_KINDS.map((kind) => ({
      label: ERROR_NAMES[kind],
      parts: [
        { value: errors[kind].new, color: COLORS[kind] },
        { value: errors[kind].inherited, color: COLORS[kind], isTranslucent: true },
      ],
      note: `${formatCount(errors[kind].new)} + ${formatCount(errors[kind].inherited)}`,
    })),
    { tickFormat: formatIntegerTick },
  );
}

export function drawSlotChart(slots: Metrics['bySlot']): Html {
  return drawBars(
    'Errors by slot',
    slots.map((slot) => ({
      label: formatSlotLabel(slot),
      parts: ERROR_KINDS.map((kind) => ({ value: slot[kind], color: COLORS[kind] })),
      note: `F1 ${formatPercent(slot.f1)}`,
    })),
    { tickFormat: formatIntegerTick },
  );
}

export function drawStageChart(stages: readonly StageTime[]): Html {
  return drawBars(
    'Seconds per stage',
    stages.map(({ name, seconds, cached }) => ({
      label: name,
      parts: [{ value: seconds, color: COLORS.accent, isTranslucent: cached }],
      note: formatDuration(seconds) + (cached ? ', cached' : ''),
    })),
    { ticks: 3 },
    NARROW_WIDTH,
  );
}

function formatDuration(seconds: number): string {
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${(seconds / 60).toFixed(1)} min`;
}

function formatIntegerTick(tick: number): string {
  return Number.isInteger(tick) ? formatCount(tick) : '';
}

export function drawRoundChart({ byRound }: Metrics): Html {
  const position = { x: 'round', y: 'jga' };
  return drawPlot('JGA by round number', {
    marginBottom: 40,
    x: { label: 'round', inset: 10, tickFormat: formatIntegerTick, tickSize: 0 },
    y: PERCENT_AXIS,
    r: { range: [0, 7] },
    marks: [
      Plot.line(byRound, { ...position, stroke: COLORS.accent, strokeOpacity: 0.5 }),
      Plot.dot(byRound, {
        ...position,
        r: 'rounds',
        fill: COLORS.accent,
        stroke: COLORS.accent,
        title: ({ round, jga, rounds }: Metrics['byRound'][number]) =>
          `Round ${round}: ${formatPercent(jga)}% of ${formatQuantity(rounds, 'round')}`,
      }),
    ],
  });
}

export function drawCoverageChart({ byCoverage }: Calibration): Html {
  const position = { x: 'coverage', y: 'jga' };
  return drawPlot('JGA against coverage', {
    marginBottom: 40,
    x: { ...PERCENT_AXIS, grid: false, label: '% of rounds, most confident first' },
    y: PERCENT_AXIS,
    marks: [
      Plot.line(byCoverage, { ...position, stroke: COLORS.accent }),
      Plot.dot(byCoverage, {
        ...position,
        r: 2.5,
        fill: COLORS.accent,
        title: ({ coverage, confidence, jga }: Calibration['byCoverage'][number]) =>
          `${formatPercent(jga)}% on the ${formatPercent(coverage)}% of rounds with confidence ${confidence.toFixed(3)} or more`,
      }),
    ],
  });
}

const STEP_AXIS: Plot.ScaleOptions = {
  label: 'step',
  inset: 6,
  ticks: 4,
  tickFormat: formatIntegerTick,
};

export function drawLossChart(history: readonly HistoryPoint[]): Html {
  const stride = Math.ceil(history.length / MAX_POINTS);
  const sampledHistory = history.filter((_, index) => (history.length - 1 - index) % stride === 0);
  const position = { x: 'step', y: 'loss' };
  const losses = sampledHistory.map(({ loss }) => loss);
  const [min, max] = [Math.min(...losses), Math.max(...losses)];
  const y: Plot.ScaleOptions =
    min > 0 && max > 30 * min
      ? { type: 'log', ticks: computeLogTicks(min, max), tickFormat: String }
      : { zero: true, ticks: 5 };
  return drawPlot('Training loss', {
    width: NARROW_WIDTH,
    marginLeft: 52,
    marginBottom: 40,
    x: STEP_AXIS,
    y: { ...y, grid: true, label: null },
    marks: [
      Plot.line(sampledHistory, { ...position, stroke: COLORS.accent }),
      Plot.dot(sampledHistory.slice(-1), { ...position, fill: COLORS.accent }),
    ],
  });
}

/** Returns 1 and 3 times each power of ten within [min, max]. */
function computeLogTicks(min: number, max: number): number[] {
  const ticks: number[] = [];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; power++) {
    ticks.push(Number(`1e${power}`), Number(`3e${power}`));
  }
  return ticks.filter((tick) => tick >= min && tick <= max);
}

export function drawDevChart(history: readonly HistoryPoint[]): Html {
  const best = history.reduce((a, b) => (b.devJga! > a.devJga! ? b : a));
  const position = { x: 'step', y: 'devJga' };
  const formatLabel = ({ devJga, epoch }: HistoryPoint): string =>
    `${formatPercent(devJga!)} at epoch ${Number(epoch.toFixed(1))}`;
  return drawPlot('Strict JGA on dev during training', {
    width: NARROW_WIDTH,
    marginTop: 24,
    marginBottom: 40,
    x: STEP_AXIS,
    y: PERCENT_AXIS,
    marks: [
      Plot.line(history, { ...position, stroke: COLORS.accent }),
      Plot.dot(history, { ...position, r: 2.5, fill: COLORS.accent, title: formatLabel }),
      Plot.dot([best], { ...position, r: 6, stroke: COLORS.accent }),
      Plot.text([best], {
        ...position,
        text: (point: HistoryPoint) => `best ${formatLabel(point)}`,
        textAnchor: history.indexOf(best) < history.length / 2 ? 'start' : 'end',
        dy: -15,
      }),
    ],
  });
}
