/** The three error colors are distinguishable under the common forms of color blindness. */
export const COLORS = {
  accent: '#2f5fd0',
  missed: '#c77700',
  spurious: '#7a4fc9',
  wrongValue: '#cf3a52',
} as const;

export const STYLE = `
:root { --accent: ${COLORS.accent}; --ink: #1b2130; --quiet: #5d6678; --line: #e1e5ec; --page: #f5f6f9; }
.missed { --kind: ${COLORS.missed}; }
.spurious { --kind: ${COLORS.spurious}; }
.wrongValue { --kind: ${COLORS.wrongValue}; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 1240px; padding: 28px 24px 64px; background: var(--page); color: var(--ink);
  font: 14px/1.45 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; line-height: 1.2; }
h2 { margin: 32px 0 12px; font-size: 18px; }
h3 { margin: 0; font-size: 14px; }
button, input, select { font: inherit; color: inherit; }
button { cursor: pointer; text-align: left; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.quiet, figcaption p, th, dt { color: var(--quiet); }
.card { background: #fff; border: 1px solid var(--line); border-radius: 10px; }
.protocol { padding: 1px 8px; border-radius: 99px; background: #e7edfb; color: #2349a6; font-size: 12px;
  font-weight: 600; white-space: nowrap; vertical-align: middle; }

.facts { display: flex; flex-wrap: wrap; gap: 2px 22px; margin: 8px 0 0; }
.facts div { display: flex; gap: 6px; }
.facts dt { flex: none; }
.facts dd { margin: 0; }
.headlines { display: grid; grid-template-columns: repeat(auto-fit, minmax(260px, 1fr)); gap: 14px; margin-top: 20px; }
.headline, .checks-headline { display: flex; flex-direction: column; gap: 2px; padding: 14px 18px; }
.checks-headline { color: inherit; text-decoration: none; }
.headline[aria-pressed="true"] { border-color: var(--accent); box-shadow: 0 0 0 1px var(--accent); }
.jga { font-size: 38px; font-weight: 700; line-height: 1.1; margin-right: 6px; }
.warning { color: #8a5200; }
.notes { margin: 14px 0 0; padding: 10px 18px 10px 36px; }

.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 14px; }
.charts.training { grid-template-columns: repeat(auto-fill, minmax(min(320px, 100%), 1fr)); }
.column { display: flex; flex-direction: column; gap: 14px; }
.column > :last-child { flex: 1; }
figure { margin: 0; padding: 14px 18px 10px; }
figcaption p { margin: 2px 0 8px; font-size: 13px; }
svg.plot { font: inherit; font-size: 12px; overflow: visible; }
.key { margin-right: 12px; white-space: nowrap; }
.key::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; background: var(--kind); }
details.card { margin-top: 14px; padding: 10px 18px; overflow-x: auto; }
summary { cursor: pointer; font-weight: 600; }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
th { font-weight: 500; }
th, td { padding: 2px 8px; text-align: left; vertical-align: top; }
.figures tr + tr { border-top: 1px solid var(--line); }
.figures :is(th, td) + * { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
mark { padding: 0 3px; border-radius: 4px; background: #fdf0c2; color: var(--ink); unicode-bidi: isolate; }
mark::after { content: attr(data-type); margin-inline-start: 4px; color: #7a5b00; font-size: 10px; font-weight: 600; }
.labels figure > p { margin: 6px 0; white-space: pre-wrap; }

.filters { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; padding: 12px 14px; border-bottom: 1px solid var(--line); }
.filters :is(input, select) { max-width: 100%; padding: 5px 8px; border: 1px solid #c6ccd8; border-radius: 6px; background: #fff; }
.filters [type="search"] { flex: 1 1 200px; }
.filters output { min-width: 140px; text-align: right; }
.panes { display: grid; grid-template-columns: 230px minmax(0, 1fr); height: min(82vh, 860px); }
.dialogs, .transcript { overflow-y: auto; }
.dialogs { border-right: 1px solid var(--line); }
.dialogs button { display: block; width: 100%; padding: 8px 14px; border: 0; border-bottom: 1px solid var(--line); background: none; }
.dialogs button:hover { background: var(--page); }
.dialogs button[aria-current="true"] { background: #e7edfb; }
.strip { display: flex; flex-wrap: wrap; gap: 2px; margin-top: 4px; }
.strip i { width: 10px; height: 6px; border-radius: 1px; background: #c6ccd8; }
.strip .wrong { background: ${COLORS.wrongValue}; }
.transcript > :is(h3, p) { margin: 0; padding: 12px 18px; }
.round { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); gap: 6px 18px; padding: 10px 18px 10px 15px;
  border-top: 1px solid var(--line); border-left: 3px solid transparent; }
.round.wrong { border-left-color: ${COLORS.wrongValue}; }
.round h4 { margin: 0 0 4px; color: var(--quiet); font-size: 12px; }
.round.wrong h4 { color: #b02a40; }
.round p { margin: 0 0 4px; padding: 5px 10px; border-radius: 8px; white-space: pre-wrap; }
.round .system { background: var(--page); color: var(--quiet); }
.round .user { background: #e7edfb; }
.round p::before { content: attr(class) " "; color: var(--quiet); font-size: 10px; font-weight: 600; text-transform: uppercase; }
.round table { table-layout: fixed; align-self: start; }
.round th:first-child { width: 36%; }
.round th:last-child { width: 19%; }
.round .error { background: color-mix(in srgb, var(--kind) 14%, #fff); font-weight: 600; }
.round .error td:last-child { color: color-mix(in srgb, var(--kind) 75%, #000); font-size: 12px; }
.round .inherited { background: color-mix(in srgb, var(--kind) 6%, #fff); font-weight: 400; }
#checks summary + .round { margin-top: 10px; }
#checks .round th { width: auto; }

@media (max-width: 760px) {
  body { padding: 16px 12px; }
  .panes, .round { grid-template-columns: minmax(0, 1fr); height: auto; }
  .dialogs { max-height: 200px; border: 0; }
}
`;
