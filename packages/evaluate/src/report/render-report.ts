import type { ReportInput } from './input.js';

/** Renders the report as one self-contained HTML file. The plotting library is loaded lazily. */
export async function renderReport(input: ReportInput): Promise<string> {
  const { renderPage } = await import('./page.js');
  return renderPage(input);
}
