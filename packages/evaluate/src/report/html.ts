/** Trusted markup. The `html` tag escapes every interpolated value that is not an Html. */
export class Html {
  constructor(readonly source: string) {}
}

type Part = Html | string | number | false | undefined | readonly Part[];

function serializePart(part: Part): string {
  if (part instanceof Html) return part.source;
  if (typeof part === 'object') return part.map(serializePart).join('');
  if (part === false || part === undefined) return '';
  return String(part).replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(String.raw({ raw: strings }, ...parts.map(serializePart)));
}
