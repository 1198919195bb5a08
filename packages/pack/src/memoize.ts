const MAX_CACHE_SIZE = 50_000;

/** Memoizes `compute` by input text. Clears the cache at `MAX_CACHE_SIZE` entries. */
export function memoize<T extends object>(compute: (text: string) => T): (text: string) => T {
  const cache = new Map<string, T>();
  return (text) => {
    let result = cache.get(text);
    if (!result) {
      if (cache.size >= MAX_CACHE_SIZE) cache.clear();
      cache.set(text, (result = compute(text)));
    }
    return result;
  };
}
