/** Streams the records of a JSON document of any size. */
import { InputError, LIMITS } from '@slotflow/core';
import { getManyValues, none } from 'stream-chain/core';
import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser, type Token } from 'stream-json/core/parser.js';

import type { InputFile } from '../files/input-file.js';
import {
  countLineEnds,
  readLeadingText,
  readRawTextChunks,
  readTextChunks,
} from '../files/text.js';
import { RecordError } from '../record-error.js';
import { createParsedRecord } from './json-lines.js';
import { JsonRecordSplitter } from './json-record-splitter.js';
import {
  type JsonParser,
  type RawRecord,
  RECORD_TOO_DEEP,
  RECORD_TOO_LARGE,
} from './raw-record.js';

/** `[record, ...]`, `{id: record, ...}`, or concatenated records on any number of lines. */
export type JsonLayout = 'array' | 'keyed' | 'sequence';

/**
 * The number of characters tokenized per call. It is small, because format detection needs only the
 * first record.
 */
const CHUNK_LENGTH = 8192;

/**
 * Splits and parses valid JSON. On a SyntaxError, falls back to the tokenizer, which can locate the
 * error.
 */
export async function* streamJson(
  file: InputFile,
  layout: JsonLayout,
  parseJson: JsonParser = JSON.parse,
): AsyncGenerator<RawRecord[]> {
  let recordCount = 0;
  if (layout !== 'sequence') {
    const splitter = new JsonRecordSplitter(layout === 'array' ? '[]' : '{}');
    try {
      for await (const text of readRawTextChunks(file)) {
        const records = splitter
          .splitMembers(text)
          .map((member, i) => parseMember(member, layout, recordCount + i + 1, parseJson));
        recordCount += records.length;
        if (records.length > 0) yield records;
      }
      if (splitter.isDone) return;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  for await (const records of tokenizeRecords(file, layout, parseJson)) {
    recordCount -= records.splice(0, recordCount).length;
    if (records.length > 0) yield records;
  }
}

function parseMember(
  json: string,
  layout: JsonLayout,
  recordNumber: number,
  parseJson: JsonParser,
): RawRecord {
  const location = `record ${recordNumber}`;
  if (layout === 'array') return { location, value: parseJson(json) };
  const [label = '', key = ''] =
    /^[ \t\r\n]*("(?:[^"\\]|\\.){0,4096}")[ \t\r\n]*:/.exec(json) ?? [];
  return { location, key: JSON.parse(key) as string, value: parseJson(json.slice(label.length)) };
}

async function* tokenizeRecords(
  file: InputFile,
  layout: JsonLayout,
  parseJson: JsonParser,
): AsyncGenerator<RawRecord[]> {
  const assembler = new TokenRecordAssembler(layout, parseJson);
  let offset = 0;
  try {
    for await (const text of readTextChunks(file)) {
      for (let index = 0; index < text.length; index += CHUNK_LENGTH) {
        const chunk = text.slice(index, index + CHUNK_LENGTH);
        const records = assembler.consumeText(chunk);
        offset += chunk.length;
        if (records.length > 0) yield records;
      }
    }
    yield assembler.consumeText(none);
  } catch (error) {
    if (!(error instanceof RecordError)) throw error;
    const record = error.location ?? (await locateError(file, layout, offset));
    throw new InputError({ file: file.label, record, cause: error.reason, remedy: error.remedy });
  }
}

/**
 * Yields the elements of an array. A small file is parsed in one call, which is faster. Keyed files
 * are always streamed, because `JSON.parse` would drop a duplicate id.
 */
export async function* readJsonArray(
  file: InputFile,
  parseJson: JsonParser = JSON.parse,
): AsyncGenerator<RawRecord[]> {
  const elements = file.size < LIMITS.recordSize ? await parseIfSmall(file, parseJson) : undefined;
  if (elements) yield elements.map((value, i) => createParsedRecord(value, `record ${i + 1}`));
  else yield* streamJson(file, 'array', parseJson);
}

async function parseIfSmall(
  file: InputFile,
  parseJson: JsonParser,
): Promise<unknown[] | undefined> {
  const { text, isComplete } = await readLeadingText(file, LIMITS.recordSize);
  try {
    return isComplete ? (parseJson(text) as unknown[]) : undefined;
  } catch {
    // The streaming parser reports the same error with its record number.
    return undefined;
  }
}

/** Parser errors have no position, so the failing chunk is parsed again one character at a time. */
async function locateError(
  file: InputFile,
  layout: JsonLayout,
  errorChunkOffset: number,
): Promise<string> {
  const assembler = new TokenRecordAssembler(layout);
  let [offset, line] = [0, 1];
  try {
    for await (const text of readTextChunks(file)) {
      const validPrefix = text.slice(0, Math.max(0, errorChunkOffset - offset));
      for (const chunk of [validPrefix, ...text.slice(validPrefix.length)]) {
        assembler.consumeText(chunk);
        line += countLineEnds(chunk);
      }
      offset += text.length;
    }
  } catch (error) {
    if (!(error instanceof RecordError)) throw error;
  }
  return `${assembler.location}, near line ${line}`;
}

class TokenRecordAssembler {
  private readonly tokenize;
  private readonly assembler = new Assembler();
  /** Whether the tokenizer is inside the array or object that contains the records. */
  private isInContainer = false;
  private key: string | undefined;
  private recordCount = 0;
  /** The number of characters consumed since the last complete record. */
  private pendingLength = 0;

  constructor(
    private readonly layout: JsonLayout,
    private readonly parseJson: JsonParser = JSON.parse,
  ) {
    const maxDepth = LIMITS.nesting + (layout === 'sequence' ? 0 : 1);
    this.tokenize = jsonParser({ streamValues: false, jsonStreaming: true, maxDepth });
  }

  get location(): string {
    return `record ${this.recordCount + 1}`;
  }

  /** Consumes a text chunk, or the end-of-input marker, and returns the completed records. */
  consumeText(text: string | typeof none): RawRecord[] {
    const { assembler } = this;
    const records: RawRecord[] = [];
    for (const token of this.tokenizeText(text)) {
      if (assembler.done && this.consumeContainerToken(token)) continue;
      if (!assembler.consume(this.applyNumberParser(token)).done) continue;
      records.push({ location: this.location, key: this.key, value: assembler.current });
      this.recordCount++;
    }
    this.pendingLength = records.length > 0 || text === none ? 0 : this.pendingLength + text.length;
    if (this.pendingLength > LIMITS.recordSize) {
      throw new RecordError(RECORD_TOO_LARGE.reason, RECORD_TOO_LARGE.remedy, this.location);
    }
    return records;
  }

  /** Converts a number token to a string token if `parseJson` preserves its source text. */
  private applyNumberParser(token: Token): Token {
    if (token.name !== 'numberValue') return token;
    const [value] = this.parseJson(`[${token.value}]`) as unknown[];
    return typeof value === 'string' ? { name: 'stringValue', value } : token;
  }

  private tokenizeText(text: string | typeof none): Token[] {
    try {
      const tokens = this.tokenize(text as string);
      return tokens === none ? [] : getManyValues(tokens);
    } catch (error) {
      if (error instanceof RangeError)
        throw /depth/.test(error.message) ? RECORD_TOO_DEEP : RECORD_TOO_LARGE;
      const detail = (error as Error).message.replace(/^Parser (cannot parse input: |has )/, '');
      throw new RecordError(
        `the JSON is ${text === none ? 'cut off or malformed' : 'malformed'} (${detail})`,
        'Correct the JSON there, or copy the file again.',
      );
    }
  }

  /**
   * Consumes `token` and returns true if it belongs to the array or object enclosing the records.
   */
  private consumeContainerToken(token: Token): boolean {
    if (this.layout === 'sequence') return false;
    if (!this.isInContainer) {
      if (token.name !== (this.layout === 'array' ? 'startArray' : 'startObject')) {
        throw new RecordError('other JSON follows the dialogs', 'Remove it.');
      }
      this.isInContainer = true;
    } else if (token.name === 'keyValue') this.key = token.value;
    else if (token.name === 'endArray' || token.name === 'endObject') this.isInContainer = false;
    else return false;
    return true;
  }
}
