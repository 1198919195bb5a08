/** The names of the inputs that locate words, and a pretrained encoder's subwords, in their windows. */
export const LEVELS = {
  words: { window: 'window', utterance: 'utterance', prefixEnd: 'prefixEnd' },
  pieces: { window: 'pieceWindow', utterance: 'pieceUtterance', prefixEnd: 'piecePrefixEnd' },
} as const;
export type Level = keyof typeof LEVELS;
