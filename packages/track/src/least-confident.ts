import type { Prediction } from '@slotflow/core';

export interface LowConfidenceDialog {
  readonly id: string;
  /**
   * The dialog's lowest-confidence round (1-based), and the probability that its state is correct.
   */
  readonly round: number;
  readonly confidence: number;
}

/** Retains the `count` lowest-confidence dialogs for active learning, in O(`count`) memory. */
export class LeastConfident {
  private readonly dialogs: LowConfidenceDialog[] = [];

  constructor(private readonly maxCount: number) {}

  add({ id, rounds }: Prediction): void {
    const confidences = rounds.map(({ confidence = 1 }) => confidence);
    if (confidences.length === 0) return;
    const confidence = Math.min(...confidences);
    this.dialogs.push({ id, round: confidences.indexOf(confidence) + 1, confidence });
    if (this.dialogs.length > 2 * this.maxCount) this.getDialogs();
  }

  /** Sorted by ascending confidence, with ties in input order. */
  getDialogs(): readonly LowConfidenceDialog[] {
    this.dialogs.sort((a, b) => a.confidence - b.confidence).splice(this.maxCount);
    return this.dialogs;
  }
}
