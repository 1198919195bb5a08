/** Expands templates with `(a|b|)` alternatives, `{rule}` references and `$name` placeholders. */
import { InputError, quoteText, type Random } from '@slotflow/core';

export type Rules = Readonly<Record<string, readonly string[]>>;

const MAX_DEPTH = 16;
const INNERMOST_GROUP = /\(([^()]*)\)/g;

/** Returns a random expansion of `template`, with its placeholders unfilled. */
export function expandTemplate(template: string, rules: Rules, random: Random): string {
  let text = template;
  for (let previous = ''; text !== previous;) {
    previous = text;
    text = text.replace(INNERMOST_GROUP, (_, group: string) => random.pick(group.split('|')));
  }
  return text.replace(/\{(\w+)\}/g, (_, name: string) =>
    expandTemplate(random.pick(rules[name]!), rules, random),
  );
}

/**
 * Replaces each `$name` placeholder with its entry in `values`, and normalizes the surrounding
 * spaces.
 */
export function fillPlaceholders(text: string, values: Readonly<Record<string, string>>): string {
  return text
    .replace(/ +([,.!?;:])/g, '$1')
    .replace(/ {2,}/g, ' ')
    .trim()
    .replace(/\$(value|old|other|slot)/g, (_, name: string) => values[name] ?? '');
}

/** Throws an `InputError` for unbalanced parentheses, or a reference to a missing or recursive rule. */
export function validateRules(rules: Rules): void {
  const depths = new Map<string, number>();
  function measureDepth(name: string, path: readonly string[]): number {
    const createError = (cause: string): InputError =>
      new InputError({
        cause: `the language pack's rule ${quoteText(path.at(-1) ?? name)} ${cause}`,
        remedy: 'Correct that rule in train.languagePack.',
      });
    if (!Object.hasOwn(rules, name) || rules[name]!.length === 0)
      throw createError(`refers to {${name}}, which has no templates`);
    if (path.length > MAX_DEPTH) throw createError('refers to itself, or nests too deeply');
    return depths.getOrInsertComputed(name, () => {
      const references = rules[name]!.flatMap((template) => {
        if (template.split('(').length !== template.split(')').length)
          throw createError(`has unbalanced parentheses in ${quoteText(template)}`);
        return [...template.matchAll(/\{(\w+)\}/g)].map((match) => match[1]!);
      });
      return 1 + Math.max(0, ...references.map((other) => measureDepth(other, [...path, name])));
    });
  }
  for (const name of Object.keys(rules)) if (rules[name]!.length > 0) measureDepth(name, []);
}
