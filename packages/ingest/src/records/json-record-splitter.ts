/** Splits valid JSON into records for JSON.parse, which is several times as fast as a tokenizer. */
import { LIMITS } from '@slotflow/core';

/**
 * Matches up to the next bracket or unclosed string. Repetition is bounded to avoid a stack
 * overflow.
 */
const NESTED_CONTENT = /[^"[\]{}]*(?:"[^"\\]*"[^"[\]{}]*){0,1000}/y;
/** At depth 1, the match also stops at a comma, which separates members. */
const TOP_LEVEL_CONTENT = /[^"[\]{},]*/y;
const STRING_CONTENT = /[^"\\]*/y;
const WHITESPACE = /[ \t\r\n]*/y;

/** Finds the members of the top-level array or object. Throws a SyntaxError on unexpected input. */
export class JsonRecordSplitter {
  private depth = 0;
  private inString = false;
  /**
   * The start offset in the next chunk: 1 if the previous chunk ended on a backslash in a string.
   */
  private startOffset = 0;
  private phase: 'before' | 'inside' | 'after' = 'before';
  private member = '';

  /** `brackets` is `[]` or `{}`. */
  constructor(private readonly brackets: string) {}

  get isDone(): boolean {
    return this.phase === 'after';
  }

  /**
   * Returns the JSON text of each member that `text` completes. The caller validates its syntax.
   */
  splitMembers(text: string): string[] {
    const members: string[] = [];
    let { depth, inString } = this;
    let [memberStart, index] = [0, this.startOffset];
    for (; index < text.length; index++) {
      const skipPattern = inString
        ? STRING_CONTENT
        : depth > 1
          ? NESTED_CONTENT
          : depth === 1
            ? TOP_LEVEL_CONTENT
            : WHITESPACE;
      skipPattern.lastIndex = index;
      skipPattern.test(text);
      if ((index = skipPattern.lastIndex) === text.length) break;
      const character = text[index];
      if (inString) {
        if (character === '"') inString = false;
        else index++;
      } else if (depth === 0) {
        if (this.phase !== 'before' || character !== this.brackets[0]) throw createSyntaxError();
        [this.phase, depth, memberStart] = ['inside', 1, index + 1];
      } else if (character === '"') inString = true;
      else if (character === '[' || character === '{') {
        if (depth++ > LIMITS.nesting) throw createSyntaxError();
      } else if (character === ',' || --depth === 0) {
        members.push(this.appendToMember(text.slice(memberStart, index)));
        [this.member, memberStart] = ['', index + 1];
        if (depth > 0) continue;
        if (character !== this.brackets[1]) throw createSyntaxError();
        this.phase = 'after';
      }
    }
    if (depth > 0) this.member = this.appendToMember(text.slice(memberStart));
    [this.depth, this.inString, this.startOffset] = [depth, inString, index - text.length];
    return members;
  }

  private appendToMember(text: string): string {
    if (this.member.length + text.length > LIMITS.recordSize) throw createSyntaxError();
    return this.member + text;
  }
}

function createSyntaxError(): SyntaxError {
  return new SyntaxError('not one array or object within the limits');
}
