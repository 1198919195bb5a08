import { hash } from 'node:crypto';

/** The 32-bit words per entry: two for the key's hash, then one for the value. */
const ENTRY_WORDS = 3;

/**
 * A hash table from ids to unsigned integers that stores a 64-bit hash instead of each id. A Map
 * would use several times the memory, and its keys would retain the file text that they were sliced
 * from.
 */
export class IdTable {
  private words = new Uint32Array(ENTRY_WORDS * 1024);
  private entryCount = 0;

  /**
   * Stores `computeValue` of the current value of `key` (initially 0), and returns the previous
   * value.
   */
  update(key: string, computeValue: (value: number) => number): number {
    const digest = hash('md5', key);
    // `high` is never 0, which marks a free entry.
    const high = parseInt(digest.slice(0, 8), 16) || 1;
    const low = parseInt(digest.slice(8, 16), 16);
    const offset = this.findOffset(high, low);
    const previousValue = this.words[offset + 2]!;
    if (this.words[offset] === 0) this.entryCount++;
    this.words.set([high, low, computeValue(previousValue)], offset);
    if (this.entryCount * ENTRY_WORDS > this.words.length * 0.8) this.growTable();
    return previousValue;
  }

  private findOffset(high: number, low: number): number {
    const { words } = this;
    let offset = (low % (words.length / ENTRY_WORDS)) * ENTRY_WORDS;
    while (words[offset] !== 0 && (words[offset] !== high || words[offset + 1] !== low)) {
      offset = (offset + ENTRY_WORDS) % words.length;
    }
    return offset;
  }

  private growTable(): void {
    const previousWords = this.words;
    this.words = new Uint32Array(previousWords.length * 2);
    for (let offset = 0; offset < previousWords.length; offset += ENTRY_WORDS) {
      if (previousWords[offset] !== 0)
        this.words.set(
          previousWords.subarray(offset, offset + ENTRY_WORDS),
          this.findOffset(previousWords[offset]!, previousWords[offset + 1]!),
        );
    }
  }
}
