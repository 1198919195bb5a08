/** Serializes labelled dialogs in the input formats of NER tools. */
import type { LabelledDialog } from './labelled-dialog.js';
import { splitWords } from './words.js';

/**
 * Matches whitespace, and the control characters that Python's `split` treats as whitespace but
 * JavaScript does not.
 */
// eslint-disable-next-line no-control-regex
const SEPARATORS = /[\s\u001c-\u001f\u0085]/g;

/**
 * Serializes a dialog as CoNLL BIO: a word, a tab and the word's tag on each line, and a blank line
 * after each utterance.
 */
export function toConll({ turns }: LabelledDialog): string {
  let lines = '-DOCSTART-\tO\n\n';
  for (const { text, mentions } of turns) {
    const words = splitWords(text);
    let [mentionIndex, openMentionIndex] = [0, -1];
    for (const { start, end } of words) {
      while (mentionIndex < mentions.length && mentions[mentionIndex]!.end <= start) mentionIndex++;
      let tag = 'O';
      if (mentionIndex < mentions.length && mentions[mentionIndex]!.start < end) {
        tag = `${openMentionIndex === mentionIndex ? 'I' : 'B'}-${mentions[mentionIndex]!.type.replace(SEPARATORS, '_')}`;
        openMentionIndex = mentionIndex;
      }
      lines += `${text.slice(start, end).replace(SEPARATORS, '_')}\t${tag}\n`;
    }
    if (words.length > 0) lines += '\n';
  }
  return lines;
}

/**
 * Serializes each utterance as one JSON line. Offsets are in Unicode code points, as in Python
 * strings.
 */
export function toSpanLines({ id, turns }: LabelledDialog): string {
  return turns
    .map(({ speaker, text, mentions, marks }, turn) => {
      let [codeUnitCount, codePointCount] = [0, 0];
      const toCodePointOffset = (offset: number): number => {
        for (; codeUnitCount < offset; codePointCount++)
          codeUnitCount += text.codePointAt(codeUnitCount)! > 0xffff ? 2 : 1;
        return codePointCount;
      };
      const spans = mentions.map(({ start, end, type, value }) => ({
        start: toCodePointOffset(start),
        end: toCodePointOffset(end),
        label: type,
        text: text.slice(start, end),
        value,
      }));
      return `${JSON.stringify({ dialog: id, turn, speaker, text, spans, marks })}\n`;
    })
    .join('');
}
