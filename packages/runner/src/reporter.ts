/** The receiver of progress and notes. */
export interface Reporter {
  /** Prints `text` once. Repeated calls with the same text are ignored. */
  note(text: string): void;
  /** The distinct texts passed to `note`. */
  readonly notes: readonly string[];
  /** Prints a message that is not recorded in `notes`. */
  status(text: string): void;
  progress(task: string, done: number, total: number, detail?: string): void;
  /** Removes the progress bar. */
  finish(): void;
}

export function formatDuration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
