/**
 * Returns the table entries named in a comma-separated list, or all entries if the list is
 * undefined.
 */
export function selectEntries<T>(
  table: Record<string, T>,
  list: string | undefined,
): [string, T][] {
  return (list?.split(',') ?? Object.keys(table)).map((name) => {
    if (Object.hasOwn(table, name)) return [name, table[name]!];
    throw new Error(`"${name}" is not one of ${Object.keys(table).join(', ')}.`);
  });
}
