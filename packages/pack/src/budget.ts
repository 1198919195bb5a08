export interface Budget<T> {
  /** The maximum padded size of a group: its item count times its largest item size. */
  readonly limit: number;
  getSize(item: T): number;
}

/**
 * Sorts `items` by the first budget's size to minimize padding, and splits them into groups within
 * all `budgets`. An item that exceeds a budget forms a single-item group.
 */
export function groupByBudget<T>(
  items: readonly T[],
  budgets: readonly [Budget<T>, ...Budget<T>[]],
): T[][] {
  const groups: T[][] = [];
  let maxSizes: number[] = [];
  for (const item of items.toSorted((a, b) => budgets[0].getSize(a) - budgets[0].getSize(b))) {
    const sizes = budgets.map((budget) => budget.getSize(item));
    maxSizes = sizes.map((getSize, index) => Math.max(getSize, maxSizes[index] ?? 0));
    const group = groups.at(-1);
    if (group && budgets.every(({ limit }, i) => maxSizes[i]! * (group.length + 1) <= limit)) {
      group.push(item);
    } else {
      groups.push([item]);
      maxSizes = sizes;
    }
  }
  return groups;
}
