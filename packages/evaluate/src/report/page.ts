/** Renders the report's HTML. */
import { createHash } from 'node:crypto';

import { formatSlotLabel } from '@slotflow/core';

import type { Evaluation } from '../evaluate.js';
import {
  describeBaseline,
  describeBasis,
  describeInterval,
  ERROR_KINDS,
  ERROR_NAMES,
  formatCount,
  formatPercent,
  getWarnings,
} from '../format.js';
import { type Metrics, sortSlotsByErrors } from '../metrics.js';
import { runPage } from './browser.js';
import {
  drawCoverageChart,
  drawDevChart,
  drawDomainChart,
  drawErrorChart,
  drawLossChart,
  drawRoundChart,
  drawSeenChart,
  drawSlotChart,
  drawStageChart,
} from './charts.js';
import { renderChecksHeadline, renderChecksSection } from './checks-section.js';
import { Html, html } from './html.js';
import type { LabelReport, NamedEvaluation, ReportInput } from './input.js';
import { STYLE } from './style.js';
import { renderTable } from './tables.js';
import { splitAtTags } from './tags.js';

/** The maximum number of slots in the chart. The slot table lists all slots. */
const MAX_CHARTED_SLOTS = 15;

export function renderPage(input: ReportInput): string {
  const { title, evaluations, labels, checks, facts = {}, notes = [] } = input;
  const initialEvaluation = evaluations.find(({ name }) => name === 'test') ?? evaluations[0];
  const script = `(${runPage.toString()})(${JSON.stringify(ERROR_NAMES)}, ${splitAtTags.toString()});`;
  // The Content Security Policy blocks all requests, and all scripts except this one.
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <title>${title}</title>
        ${new Html(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <h1>${title}</h1>
        <dl class="facts">
          ${Object.entries(facts).map(
            ([name, fact]) =>
              html`<div>
                <dt>${name}</dt>
                <dd>${fact}</dd>
              </div>`,
          )}
        </dl>
        <div class="headlines">
          ${evaluations.map((namedEvaluation) => renderHeadline(namedEvaluation, input))}
          ${checks && renderChecksHeadline(checks, input.caveats)}
        </div>
        ${
          notes.length > 0 &&
          html`<ul class="notes card">
            ${notes.map((note) => html`<li>${note}</li>`)}
          </ul>`
        }
        ${renderTrainingSection(input)}
        ${evaluations.map((namedEvaluation) => renderDetails(namedEvaluation, namedEvaluation === initialEvaluation, input))}
        ${checks && renderChecksSection(checks)} ${labels && renderLabelSection(labels)}
        ${new Html(`<script>${script}</script>`)}
      </body>
    </html>`.source;
}

function renderBadge(protocol: string, { caveats = [] }: ReportInput): Html {
  return html`<span class="protocol">${[protocol, ...caveats].join(', ')}</span>`;
}

function renderHeadline(
  { name, evaluation: { metrics } }: NamedEvaluation,
  input: ReportInput,
): Html {
  const { jga, protocol, precision, recall, f1 } = metrics;
  return html`<button class="headline card" title="Show the breakdown and the wrong dialogs">
    <b>${name}</b>
    <span><span class="jga">${formatPercent(jga)}</span> JGA ${renderBadge(protocol, input)}</span>
    <span class="quiet">${describeBasis(metrics)}, ${describeInterval(metrics)}</span>
    <span class="quiet">${describeBaseline(metrics)}</span>
    <span class="quiet"
      >Slot precision ${formatPercent(precision)}, recall ${formatPercent(recall)}, F1
      ${formatPercent(f1)}</span
    >
    ${getWarnings(metrics).map((warning) => html`<span class="warning">${warning}</span>`)}
  </button>`;
}

function renderFigure(title: Html | string, caption: Html | string, chart: Html): Html {
  return html`<figure class="card">
    <figcaption>
      <h3>${title}</h3>
      <p>${caption}</p>
    </figcaption>
    ${chart}
  </figure>`;
}

function renderTrainingSection(input: ReportInput): Html | false {
  const { history = [], stages = [] } = input;
  const losses = history.filter(({ loss }) => Number.isFinite(loss));
  const checks = history.filter(({ devJga }) => Number.isFinite(devJga));
  const figures = [
    losses.length > 0 && renderFigure('Loss', 'On the train split.', drawLossChart(losses)),
    checks.length > 0 &&
      renderFigure(
        html`Dev JGA ${renderBadge('strict', input)}`,
        'At each check during training.',
        drawDevChart(checks),
      ),
    stages.length > 0 && renderFigure('Time per stage', 'In seconds.', drawStageChart(stages)),
  ];
  return (
    figures.some(Boolean) &&
    html`<h2>The run</h2>
      <div class="charts training">${figures}</div>`
  );
}

function renderLabelSection({ tables, examples, tags }: LabelReport): Html {
  const renderTaggedText = (text: string): (Html | string)[] =>
    splitAtTags(text, tags.get(text)).map(([segment, type]) =>
      type === undefined ? segment : html`<mark data-type="${type}">${segment}</mark>`,
    );
  const utterances = html`${examples.map((text) => html`<p dir="auto">${renderTaggedText(text)}</p>`)}`;
  return html`<h2>Labels</h2>
    <div class="charts labels">
      <div class="column">
        ${tables.map(({ title, rows }) => renderFigure(title, '', renderTable(rows)))}
      </div>
      ${examples.length > 0 && renderFigure('Tags', 'What the tagger found in the first utterances of dev.', utterances)}
    </div>`;
}

function renderDetails(
  { name, evaluation }: NamedEvaluation,
  open: boolean,
  input: ReportInput,
): Html {
  const { metrics, wrongDialogs } = evaluation;
  const protocol = renderBadge(metrics.protocol, input);
  return html`<section class="evaluation" ${!open && 'hidden'}>
    <h2>Breakdown: ${name} ${protocol}</h2>
    ${renderBreakdown(metrics, protocol)} ${renderSlotTable(metrics, protocol)}
    <h2>Wrong dialogs: ${name} ${protocol}</h2>
    ${wrongDialogs.length > 0 ? renderDialogBrowser(evaluation, input.labels) : html`<p>Every scored round is right.</p>`}
  </section>`;
}

function renderBreakdown(metrics: Metrics, protocol: Html): Html {
  const renderTitle = (title: string): Html => html`${title} ${protocol}`;
  const worstSlots = sortSlotsByErrors(metrics).slice(0, MAX_CHARTED_SLOTS);
  const legend = ERROR_KINDS.map(
    (kind) => html`<span class="key ${kind}">${ERROR_NAMES[kind]}</span>`,
  );
  const accuracy = [
    metrics.byDomain.length > 0 &&
      renderFigure(
        renderTitle('JGA by domain'),
        'Over the rounds in which either side sets the domain.',
        drawDomainChart(metrics),
      ),
    renderFigure(
      renderTitle('JGA by round number'),
      'Dot size indicates the number of rounds.',
      drawRoundChart(metrics),
    ),
    metrics.calibration &&
      renderFigure(
        renderTitle('JGA against coverage'),
        `Confidence differs from JGA by ${formatPercent(metrics.calibration.error)} points on average.`,
        drawCoverageChart(metrics.calibration),
      ),
    metrics.seen &&
      renderFigure(
        renderTitle('Seen and unseen values'),
        'The fraction of gold values predicted, by whether train has them for that slot.',
        drawSeenChart(metrics),
      ),
  ];
  const errors = [
    renderFigure(
      renderTitle('Errors by kind'),
      'New (solid) + inherited unchanged from the round before (pale).',
      drawErrorChart(metrics),
    ),
    renderFigure(renderTitle('Slots with most errors'), html`${legend}`, drawSlotChart(worstSlots)),
  ];
  return html`<div class="charts">
    <div class="column">${accuracy}</div>
    ${worstSlots.length > 0 && html`<div class="column">${errors}</div>`}
  </div>`;
}

function renderSlotTable({ bySlot }: Metrics, protocol: Html): Html {
  const header = ['slot', 'precision', 'recall', 'F1', 'right', ...Object.values(ERROR_NAMES)];
  const rows = bySlot.map((slot) => [
    formatSlotLabel(slot),
    ...[slot.precision, slot.recall, slot.f1].map(formatPercent),
    ...[slot.right, ...ERROR_KINDS.map((kind) => slot[kind])].map(formatCount),
  ]);
  return html`<details class="card">
    <summary>Every slot ${protocol}</summary>
    ${renderTable([header, ...rows])}
  </details>`;
}

function renderDialogBrowser({ metrics, wrongDialogs }: Evaluation, labels?: LabelReport): Html {
  const renderOption = (value: string, label: string): Html =>
    html`<option value="${value}">${label}</option>`;
  const slotOptions = metrics.byDomain.map(({ domain }) => [
    renderOption(JSON.stringify([domain]), `${domain}: any slot`),
    metrics.bySlot
      .filter((slot) => slot.domain === domain)
      .map((slot) => renderOption(JSON.stringify([domain, slot.slot]), formatSlotLabel(slot))),
  ]);
  const tagged = wrongDialogs.map((dialog) => ({
    ...dialog,
    turns: dialog.turns.map((turn) => ({ ...turn, tags: labels?.tags.get(turn.text) })),
  }));
  // Escape `<` so that the data cannot close its script element.
  const data = JSON.stringify(tagged).replaceAll('<', '\\u003c');
  return html`<div class="browser card">
    <div class="filters">
      <input
        type="search"
        name="query"
        placeholder="Search ids, text and values"
        aria-label="Search"
      />
      <select name="slot" aria-label="Domain or slot">
        ${renderOption('[]', 'Any domain or slot')}${slotOptions}
      </select>
      <select name="kind" aria-label="Kind of error">
        ${renderOption('', 'Any error')}${ERROR_KINDS.map((kind) => renderOption(kind, ERROR_NAMES[kind]))}
      </select>
      <select name="order" aria-label="Order">
        ${renderOption('corpus', 'In corpus order')}${renderOption('worst', 'Most wrong rounds first')}
      </select>
      <label><input type="checkbox" name="errorsOnly" /> Hide right slots</label>
      <output class="quiet"></output>
    </div>
    <div class="panes">
      <nav class="dialogs" aria-label="Wrong dialogs"></nav>
      <article class="transcript"></article>
    </div>
    ${new Html(`<script type="application/json">${data}</script>`)}
  </div>`;
}
