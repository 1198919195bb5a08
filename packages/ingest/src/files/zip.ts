import { crc32, createInflateRaw } from 'node:zlib';

import { formatMegabytes, InputError } from '@slotflow/core';
import type { Entry, ZipFile } from 'yauzl';

import type { DiskFile } from './disk-files.js';
import { isHidden } from './file-names.js';
import {
  checkUnpackedSize,
  createCorruptFileError,
  decompressStream,
  type InputFile,
  openDiskFile,
  readIntoMemory,
} from './input-file.js';

const CORRUPT_ARCHIVE_CAUSE = 'the zip archive is cut off or damaged';

/** The unpacked XML of a workbook is parsed in memory, at several times its size. */
const MAX_WORKBOOK_BYTES = 128 * 2 ** 20;

/** Lists the files in a zip archive, sorted by name. An xlsx workbook counts as one file. */
export async function listZipMembers(archive: DiskFile): Promise<InputFile[]> {
  const file = openDiskFile(archive);
  const entries = await listEntries(file);
  if (isWorkbook(entries)) return [toWorkbook(file, entries)];
  if (entries.some((entry) => /^(xl\/workbook\.bin|content\.xml)$/.test(entry.fileName))) {
    throw new InputError({
      file: archive.path,
      cause: 'it is a spreadsheet or another office document, and not xlsx',
      remedy: 'Save it as xlsx or as "CSV UTF-8".',
    });
  }
  const members: InputFile[] = [];
  for (const entry of entries.sort((a, b) => (a.fileName < b.fileName ? -1 : 1))) {
    if (entry.fileName.endsWith('/')) continue;
    const memberFile = openZipMember(archive, entry);
    const isNestedWorkbook = /\.xls[xm]$/i.test(entry.fileName) && !isHidden(entry.fileName);
    members.push(
      isNestedWorkbook ? toWorkbook(memberFile, await listEntries(memberFile)) : memberFile,
    );
  }
  return members;
}

/** Throws an InputError if the declared sizes exceed the limit on unpacked size. */
async function listEntries(file: InputFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  try {
    const zip = await openZip(file.path ?? Buffer.from(await readIntoMemory(file)));
    try {
      for await (const entry of zip.eachEntry()) entries.push(entry);
    } finally {
      zip.close();
    }
  } catch (error) {
    throw createCorruptFileError(file.label, CORRUPT_ARCHIVE_CAUSE, error);
  }
  checkUnpackedSize(file.label, sumUnpackedSizes(entries), file.size);
  return entries;
}

function sumUnpackedSizes(entries: readonly Entry[]): number {
  return entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
}

function isWorkbook(entries: readonly Entry[]): boolean {
  return entries.some((entry) => entry.fileName === 'xl/workbook.xml');
}

function toWorkbook(file: InputFile, entries: readonly Entry[]): InputFile {
  const workbookSize = sumUnpackedSizes(entries);
  if (workbookSize <= MAX_WORKBOOK_BYTES) return { ...file, workbookSize };
  throw new InputError({
    file: file.label,
    cause: `the workbook unpacks to more than the limit of ${formatMegabytes(MAX_WORKBOOK_BYTES)}`,
    remedy: 'Save its sheets as "CSV UTF-8".',
  });
}

async function openZip(source: string | Buffer): Promise<ZipFile> {
  const { default: yauzl } = await import('yauzl');
  return typeof source === 'string'
    ? yauzl.openPromise(source, { autoClose: false })
    : yauzl.fromBufferPromise(source);
}

function openZipMember(archive: DiskFile, entry: Entry): InputFile {
  const label = `${archive.path}/${entry.fileName}`;
  return {
    label,
    name: `${archive.name}/${entry.fileName}`,
    size: entry.compressedSize,
    async *readChunks(onProgress) {
      if (!entry.canDecodeFileData()) {
        throw new InputError({
          file: label,
          cause: 'it is encrypted, or compressed by a method other than deflate',
          remedy: 'Unpack the archive and name the directory.',
        });
      }
      const zip = await openZip(archive.path);
      try {
        let [checksum, bytesRead] = [0, 0];
        // yauzl would decompress in 16 kB chunks, each needing a round trip to the thread pool.
        const rawChunks: AsyncIterable<Buffer> = await zip.openReadStreamPromise(entry, {
          decodeFileData: false,
        });
        const chunks = entry.isCompressed()
          ? decompressStream(rawChunks, createInflateRaw, !!onProgress)
          : rawChunks;
        for await (const chunk of chunks) {
          // `listEntries` checked only the declared sizes against the limit on unpacked size.
          if ((bytesRead += chunk.length) > entry.uncompressedSize)
            throw new Error('a member is larger than declared');
          checksum = crc32(chunk, checksum);
          onProgress?.(bytesRead / entry.uncompressedSize);
          yield chunk;
        }
        if (checksum !== entry.crc32) throw new Error('wrong checksum');
      } catch (error) {
        throw createCorruptFileError(label, CORRUPT_ARCHIVE_CAUSE, error);
      } finally {
        zip.close();
      }
    },
  };
}
