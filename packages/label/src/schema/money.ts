import { number, UNSIGNED_NUMBER } from './number.js';
import { type ValueFormat, WORD_END, WORD_START } from './value-format.js';

const CURRENCY = String.raw`(?:\p{Sc}|(?:usd|eur|gbp|chf|jpy|inr|dollars?|bucks|euros?|pounds?|quid|yen|rupees?)${WORD_END})`;
const AMOUNT = new RegExp(UNSIGNED_NUMBER, 'v');

/** The format of monetary amounts: a number with a currency symbol, code or name. */
export const money: ValueFormat = {
  pattern: new RegExp(
    String.raw`${WORD_START}(?:${CURRENCY} ?${UNSIGNED_NUMBER}|${UNSIGNED_NUMBER} ?${CURRENCY})`,
    'giv',
  ),
  normalize: (text) => number.normalize!(AMOUNT.exec(text)![0]),
  generate: (example, random) =>
    example.replace(AMOUNT, (amount) => number.generate(amount, random)),
};
