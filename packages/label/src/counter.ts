/** Counts occurrences by string key. */
export class Counter {
  private readonly counts = new Map<string, number>();

  add(key: string, amount = 1): void {
    this.counts.set(key, (this.counts.get(key) ?? 0) + amount);
  }

  getCount(key: string): number {
    return this.counts.get(key) ?? 0;
  }

  /**
   * Returns entries by descending count. Ties are in code-unit order, independent of insertion
   * order.
   */
  getRankedEntries(): [key: string, count: number][] {
    return [...this.counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
  }
}
