/**
 * Collects messages about assumptions and skipped input. Each is emitted once and stored for the
 * manifest.
 */
export class Notes {
  private readonly emitted = new Set<string>();
  private readonly counts = new Map<string, number>();
  private readonly examples = new Map<string, string>();
  private readonly lists = new Map<string, Set<string>>();

  constructor(private readonly onNote?: (text: string) => void) {}

  add(text: string): void {
    if (this.emitted.has(text)) return;
    this.emitted.add(text);
    this.onNote?.(text);
  }

  /** Adds `amount` to a counter that `flush` emits as `label: total.`, with the first `example`. */
  incrementCount(label: string, amount = 1, example?: string): void {
    if (example) this.examples.getOrInsert(label, example);
    this.counts.set(label, (this.counts.get(label) ?? 0) + amount);
  }

  /** Adds `item` to a set that `flush` emits as `label: a, b, c.` */
  addListItem(label: string, item: string): void {
    const items = this.lists.getOrInsertComputed(label, () => new Set());
    if (items.size < MAX_LIST_ITEMS) items.add(item);
  }

  flush(): void {
    for (const [label, items] of this.lists) this.add(`${label}: ${formatList([...items], 60)}.`);
    for (const [label, total] of this.counts) {
      const example = this.examples.has(label) ? ` (first: ${this.examples.get(label)})` : '';
      this.add(`${label}: ${total.toLocaleString('en')}${example}.`);
    }
    this.examples.clear();
    this.lists.clear();
    this.counts.clear();
  }

  getMessages(): string[] {
    return [...this.emitted];
  }
}

const MAX_LIST_ITEMS = 10_000;

export function formatList(items: readonly string[], maxItems = 12): string {
  const joinedItems = items.slice(0, maxItems).join(', ');
  return items.length > maxItems
    ? `${joinedItems} and ${items.length - maxItems} more`
    : joinedItems;
}
