import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts'],
    // The default leaves one core idle, so a two-core machine would run test files sequentially.
    maxWorkers: '100%',
    // Long timeouts: tests share two cores in CI, and the first may build the TensorFlow runtime.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
