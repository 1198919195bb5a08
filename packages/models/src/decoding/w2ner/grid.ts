/**
 * W2NER's word-pair grid, in row-major order. Above the diagonal, a cell marks its column as the
 * next word after its row in an entity. On and below the diagonal, the cell (last word, first word)
 * stores the entity type.
 */

const NO_RELATION = 0;
export const NEXT_WORD = 1;
export const FIRST_TYPE = 2;

/** An untrained grid can have exponentially many paths between two words. */
const MAX_PATHS = 16;

export interface GridEntity {
  /** Word indices in ascending order. They need not be adjacent. */
  readonly words: readonly number[];
  /** An index into the ontology's types. */
  readonly type: number;
}

export function encodeGrid(entities: readonly GridEntity[], side: number): Int32Array {
  const grid = new Int32Array(side * side).fill(NO_RELATION);
  for (const { words, type } of entities) {
    for (let k = 1; k < words.length; k++) grid[words[k - 1]! * side + words[k]!] = NEXT_WORD;
    grid[words.at(-1)! * side + words[0]!] = FIRST_TYPE + type;
  }
  return grid;
}

/** Returns, for each typed cell, the `NEXT_WORD` paths from its first word to its last word. */
export function decodeGrid(grid: Int32Array, side: number): GridEntity[] {
  const entities: GridEntity[] = [];
  for (let last = 0; last < side; last++) {
    const row = grid.subarray(last * side, last * side + last + 1);
    const minFirstWord = row.findIndex((label) => label >= FIRST_TYPE);
    if (minFirstWord < 0) continue;
    const pathsFrom = new Map([[last, [[last]]]]);
    for (let word = last; word >= minFirstWord; word--) {
      const paths = pathsFrom.getOrInsert(word, []);
      for (let next = word + 1; next <= last; next++) {
        if (grid[word * side + next] !== NEXT_WORD) continue;
        const suffixes = pathsFrom.get(next)!.slice(0, MAX_PATHS - paths.length);
        paths.push(...suffixes.map((suffix) => [word, ...suffix]));
      }
      const type = row[word]! - FIRST_TYPE;
      if (type >= 0) entities.push(...paths.map((words) => ({ words, type })));
    }
  }
  return entities;
}
