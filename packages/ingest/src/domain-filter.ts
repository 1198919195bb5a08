import { type Dialog, InputError, quoteText } from '@slotflow/core';

import { formatList, type Notes } from './notes.js';

/**
 * Selects the dialogs whose states contain one of `domains` (case-insensitive) and removes other
 * domains.
 */
export class DomainFilter {
  private readonly selectedDomains: Set<string>;
  /** Maps each domain seen so far to whether it is selected. */
  private readonly seen = new Map<string, boolean>();
  private droppedCount = 0;
  private trimmedCount = 0;

  constructor(private readonly domains: readonly string[]) {
    this.selectedDomains = new Set(domains.map((domain) => domain.toLowerCase()));
  }

  /** A dialog that sets no slot is filtered by `declared`, the domains that its record lists. */
  filterDialog(dialog: Dialog, declared: readonly string[] = []): Dialog | undefined {
    let [retainedCount, removedCount] = [0, 0];
    const turns = dialog.turns.map((turn) => {
      if (!turn.state) return turn;
      const state = turn.state.filter(({ domain }) => this.isSelected(domain));
      retainedCount += state.length;
      removedCount += turn.state.length - state.length;
      return { ...turn, state };
    });
    const isRetained =
      retainedCount + removedCount > 0
        ? retainedCount > 0
        : declared.some((name) => this.isSelected(name));
    if (!isRetained) this.droppedCount++;
    else if (removedCount > 0) this.trimmedCount++;
    return isRetained ? { ...dialog, turns } : undefined;
  }

  /** Throws an InputError if one of `domains` matched no state. Call it after the last dialog. */
  finish(file: string, notes: Pick<Notes, 'add'>): void {
    const availableDomains = [...this.seen.keys()].sort();
    const unknown = this.domains.find(
      (domain) => !availableDomains.some((name) => name.toLowerCase() === domain.toLowerCase()),
    );
    if (unknown !== undefined) {
      throw new InputError({
        file,
        cause: `--domains names ${quoteText(unknown)}, which no state holds`,
        remedy:
          availableDomains.length > 0
            ? `Choose from ${formatList(availableDomains, 60)}.`
            : 'Leave it out: the input sets no slot.',
      });
    }
    notes.add(
      `--domains ${this.domains.join()} dropped ${this.droppedCount.toLocaleString('en')} dialogs and trimmed the states of ${this.trimmedCount.toLocaleString('en')}.`,
    );
  }

  private isSelected(domain: string): boolean {
    if (!this.seen.has(domain))
      this.seen.set(domain, this.selectedDomains.has(domain.toLowerCase()));
    return this.seen.get(domain)!;
  }
}
