/** Renders the report's behavioral checks section as static HTML. */
import {
  formatCaseCounts,
  formatFailureTitle,
  formatValues,
  groupFailures,
  listKindRows,
} from '../behavior/format-checks.js';
import type { CaseFailure, CheckResult } from '../behavior/score-cases.js';
import { formatPercent, formatQuantity } from '../format.js';
import { drawKindChart } from './charts.js';
import { type Html, html } from './html.js';
import { renderTable } from './tables.js';

/** The number of utterances that are shown before the failing one. */
const HISTORY_LENGTH = 3;

/** Renders the summary card that is displayed beside the JGA headlines. */
export function renderChecksHeadline(
  checks: CheckResult,
  caveats: readonly string[] = [],
): Html | false {
  return (
    checks.accuracy !== null &&
    html`<a class="checks-headline card" href="#checks">
      <b>behavioral checks</b>
      <span><span class="jga">${formatPercent(checks.accuracy)}</span> accuracy</span>
      <span class="quiet">${formatCaseCounts(checks)}</span>
      ${caveats.map((caveat) => html`<span class="warning">${caveat}</span>`)}
    </a>`
  );
}

function renderFailure(failure: CaseFailure): Html {
  const turns = [
    ...failure.history.slice(-HISTORY_LENGTH),
    { speaker: 'user', text: failure.text },
  ];
  return html`<div class="round wrong">
    <div>
      <h4>${formatFailureTitle(failure)}</h4>
      ${turns.map(({ speaker, text }) => html`<p class="${speaker}" dir="auto">${text}</p>`)}
    </div>
    <table>
      <tr>
        <th>slot</th>
        <th>expected</th>
        <th>predicted</th>
      </tr>
      ${failure.differences.map(
        ({ slot, expected, predicted }) =>
          html`<tr>
            <td>${slot}</td>
            <td dir="auto">${formatValues(expected)}</td>
            <td dir="auto">${formatValues(predicted)}</td>
          </tr>`,
      )}
    </table>
  </div>`;
}

export function renderChecksSection(checks: CheckResult): Html | false {
  return (
    checks.cases > 0 &&
    html`<section id="checks">
      <h2>Behavioral checks</h2>
      <p class="quiet">
        Each case tests one kind of reply that the corpus may lack. ${checks.notes.join(' ')}
      </p>
      <div class="charts">
        <figure class="card">
          <figcaption><h3>Accuracy by kind</h3></figcaption>
          ${drawKindChart(checks)}
        </figure>
        <figure class="card">${renderTable(listKindRows(checks))}</figure>
      </div>
      ${groupFailures(checks).map(
        ([kind, failures]) =>
          html`<details class="card">
            <summary>${kind}: ${formatQuantity(failures.length, 'failing case')}</summary>
            ${failures.map(renderFailure)}
          </details>`,
      )}
    </section>`
  );
}
