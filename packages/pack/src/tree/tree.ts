/** EDC's prediction targets for an utterance: trees of names, whose leaves are values. */

export const TASKS = ['userActs', 'state', 'systemActs'] as const;
export type Task = (typeof TASKS)[number];

export const LEVELS = ['domain', 'intent', 'slot', 'value'] as const;
export type Level = (typeof LEVELS)[number];

export function getLevels(task: Task): readonly Level[] {
  return task === 'state' ? ['domain', 'slot', 'value'] : LEVELS;
}

/** A path from the root to one value, with a name for each level of the task. */
export type Path = readonly string[];

/** Children by name, in code point order. */
export type Tree = ReadonlyMap<string, Tree>;

export function buildTree(paths: readonly Path[]): Tree {
  const byHead = new Map<string, Path[]>();
  for (const [head, ...rest] of paths) {
    if (head !== undefined) byHead.set(head, [...(byHead.get(head) ?? []), rest]);
  }
  // UTF-8 bytes sort as code points do; UTF-16 units do not.
  const names = [...byHead.keys()].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  return new Map(names.map((name) => [name, buildTree(byHead.get(name)!)]));
}
