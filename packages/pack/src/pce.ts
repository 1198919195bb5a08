/**
 * Prefix context encoding (PCE): token i attends to token j iff j < e(i), where e(i) is the end of
 * the utterance that contains i. One pass over a dialog then encodes every one of its prefixes.
 * Returns e(i) for utterances of these `lengths`: the complete mask, in one number per token.
 */
export function computePrefixEnds(lengths: readonly number[]): number[] {
  const ends: number[] = [];
  for (const length of lengths) {
    const end = ends.length + length;
    while (ends.length < end) ends.push(end);
  }
  return ends;
}
