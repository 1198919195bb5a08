import { chat } from './chat.js';
import { convlab } from './convlab.js';
import type { Format } from './format.js';
import { labelStudio } from './label-studio.js';
import { m2m } from './m2m.js';
import { multiwoz } from './multiwoz.js';
import { native } from './native.js';
import { nativeRows } from './native-rows.js';
import { rasa } from './rasa.js';
import { multiwoz22, sgd } from './schema-guided.js';
import { star } from './star.js';
import { woz } from './woz.js';

/** Detection selects the first matching format, so more specific formats come first. */
export const FORMATS = {
  m2m,
  convlab,
  'multiwoz-2.2': multiwoz22,
  sgd,
  multiwoz,
  woz,
  star,
  native,
  chat,
  'native-rows': nativeRows,
  rasa,
  'label-studio': labelStudio,
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;
export const FORMAT_NAMES = Object.keys(FORMATS) as [FormatName, ...FormatName[]];
