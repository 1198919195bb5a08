import { type Html, html } from './html.js';

/** Renders an HTML table. The first row is the header. */
export function renderTable([header = [], ...rows]: readonly (readonly string[])[]): Html {
  return html`<table class="figures">
    <tr>
      ${header.map((name) => html`<th>${name}</th>`)}
    </tr>
    ${rows.map(
      (row) =>
        html`<tr>
          ${row.map((cell) => html`<td>${cell}</td>`)}
        </tr>`,
    )}
  </table>`;
}
