import { isJsonObject, quoteText } from '@slotflow/core';

import { normalizeName } from './formats/field-names.js';
import { getCellText } from './formats/values.js';
import { RecordError, type RecordErrorData, toErrorData } from './record-error.js';

/**
 * Returns the value of `splitBy` in `record`, or an error that is thrown only if the dialog has no
 * declared split.
 */
export function getSplitKey(record: unknown, splitBy: string): string | RecordErrorData {
  try {
    return getValueAtPath(record, splitBy);
  } catch (error) {
    return toErrorData(error);
  }
}

/** Returns the text at `path`: a key, a column, or a dotted path such as `meta.customer`. */
function getValueAtPath(record: unknown, path: string): string {
  const getChild = (parent: unknown, name: string): unknown =>
    isJsonObject(parent)
      ? Object.entries(parent).find(([key]) => normalizeName(key) === normalizeName(name))?.[1]
      : undefined;
  const text = getCellText(
    getChild(record, path) ?? path.split('.').reduce(getChild, record),
  ).trim();
  if (text !== '') return text;
  throw new RecordError(
    `it has no ${quoteText(path)}, which splitBy names`,
    'Fill it in, or correct splitBy.',
  );
}
