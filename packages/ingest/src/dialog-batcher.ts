import { type Batch, type Dialog, dialogTable } from '@slotflow/core';

const MAX_BATCH_DIALOGS = 256;
/**
 * The batch size limit in characters, counting each state slot as 16, so that long dialogs produce
 * smaller batches.
 */
const MAX_BATCH_SIZE = 2 ** 21;

/** Groups dialogs into batches whose boundaries depend only on the dialogs added. */
export class DialogBatcher {
  private buffer: Dialog[] = [];
  private estimatedSize = 0;

  /** Returns a batch if `dialog` fills the buffer. */
  add(dialog: Dialog): Batch<Dialog> | undefined {
    for (const { text, state } of dialog.turns)
      this.estimatedSize += text.length + 16 * (state?.length ?? 1);
    const isFull =
      this.buffer.push(dialog) >= MAX_BATCH_DIALOGS || this.estimatedSize >= MAX_BATCH_SIZE;
    return isFull ? this.flush() : undefined;
  }

  flush(): Batch<Dialog> | undefined {
    const { buffer } = this;
    this.buffer = [];
    this.estimatedSize = 0;
    return buffer.length > 0 ? dialogTable.toBatch(buffer) : undefined;
  }
}
