import { quoteText, type Split } from '@slotflow/core';

import { stripExtensions } from './files/file-names.js';
import { IdTable } from './id-table.js';
import { RecordError } from './record-error.js';

/**
 * Makes ids unique within a split: a duplicate id within one source is an error, and a duplicate id
 * across sources is prefixed.
 */
export class UniqueIds {
  /** Maps split and id to the one-based number of the last file that used the id. */
  private readonly owners = new IdTable();
  private readonly files: { name: string; prefix: string; columns: string | undefined }[] = [];

  startFile(name: string, prefix: string, columns: string | undefined): void {
    this.files.push({ name, prefix, columns });
  }

  /** Returns the unique id for a dialog of the current file. */
  reserveId(id: string, split: Split): string {
    const current = this.files.at(-1)!;
    const owner = this.files[this.owners.update(`${split} ${id}`, () => this.files.length) - 1];
    if (!owner) return id;
    if (owner.prefix !== current.prefix) return this.reserveId(`${current.prefix}:${id}`, split);
    // Tables with different columns are separate exports with independent ids.
    if (owner.columns && current.columns && owner.columns !== current.columns)
      return this.reserveId(`${stripExtensions(current.name)}:${id}`, split);
    throw new RecordError(
      `the id ${quoteText(id)} is repeated: an earlier ${split} dialog in ${owner === current ? 'this file' : owner.name} has it`,
      'Give each dialog a unique id, or remove the copy.',
    );
  }
}
