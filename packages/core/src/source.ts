export interface PassOptions {
  /** The index of the pass, which seeds randomized stages. Default 0. */
  readonly epoch?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface OpenOptions extends PassOptions {
  /** The number of items to skip, to resume an interrupted pass. */
  readonly cursor?: number | undefined;
}

/**
 * A re-iterable stream: each `for await` starts a new pass. Items are produced lazily, so a slow
 * consumer applies backpressure to all upstream stages.
 */
export interface Source<T> extends AsyncIterable<T> {
  open(options?: OpenOptions): AsyncIterable<T>;
}

export type Stage<In, Out> = (source: Source<In>) => Source<Out>;

/** Creates a Source from a function that starts one pass, adding cursor and abort support. */
export function createSource<T>(
  startPass: (options: PassOptions) => AsyncIterable<T> | Iterable<T>,
): Source<T> {
  async function* openSource({ cursor = 0, ...options }: OpenOptions = {}): AsyncGenerator<T> {
    options.signal?.throwIfAborted();
    let position = 0;
    for await (const item of startPass(options)) {
      if (position++ >= cursor) yield item;
      options.signal?.throwIfAborted();
    }
  }
  return { open: openSource, [Symbol.asyncIterator]: () => openSource() };
}

/** Creates a stage that applies `transform` to each item. */
export function mapStage<In, Out>(
  transform: (item: In, options: PassOptions) => Out | Promise<Out>,
): Stage<In, Out> {
  return (source) =>
    createSource(async function* (options) {
      for await (const item of source.open(options)) yield transform(item, options);
    });
}

export function concatSources<T>(sources: readonly Source<T>[]): Source<T> {
  return createSource(async function* (options) {
    for (const source of sources) yield* source.open(options);
  });
}

/** Yields batches of `size` items. The last batch may be smaller. */
export async function* batchItems<T>(
  items: AsyncIterable<T> | Iterable<T>,
  size: number,
): AsyncGenerator<T[]> {
  const buffer: T[] = [];
  for await (const item of items) if (buffer.push(item) === size) yield buffer.splice(0);
  if (buffer.length > 0) yield buffer;
}
