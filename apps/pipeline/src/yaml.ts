import { isUtf8 } from 'node:buffer';

import { InputError } from '@slotflow/core';
import { parse } from 'yaml';

/** Parses YAML or JSON. `origin` is the file or flag that error messages name. */
export function parseYaml(text: string | Buffer, origin: string): unknown {
  if (typeof text !== 'string' && !isUtf8(text))
    throw new InputError({
      file: origin,
      cause: 'it is not UTF-8 text',
      remedy: 'Save it as UTF-8.',
    });
  try {
    return parse(text.toString(), { logLevel: 'error' });
  } catch (error) {
    const cause = `it is not valid YAML or JSON (${(error as Error).message.split('\n')[0]!.replace(/:$/, '')})`;
    throw new InputError({ file: origin, cause, remedy: 'Correct it.' });
  }
}
