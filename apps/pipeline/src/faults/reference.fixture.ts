import { beforeAll, expect } from 'vitest';

import { createSharedUser, getTinyRunCommand } from '../user.fixture.js';

/** Returns a command that trains long enough for a kill to lose steps since the last checkpoint. */
export function getLongRunCommand(out) {
  return `${getTinyRunCommand('data.jsonl', out)} --set train.epochs=14 --set train.behaviors=0.1 --set train.devChecks=2`;
}

/** Creates a user with an uninterrupted reference run, for comparison with fault-injected runs. */
export function createUserWithReferenceRun() {
  const user = createSharedUser();
  beforeAll(() => user.expectSuccess(getLongRunCommand('reference')));

  /** Returns the digests of the files in `out`, except those that contain timings. */
  function snapshotResults(out) {
    return { ...user.snapshotFiles(out), 'run.json': undefined, 'report.html': undefined };
  }

  return {
    ...user,
    snapshotResults,
    expectReferenceOutputs: (out) =>
      expect(snapshotResults(out)).toEqual(snapshotResults('reference')),
    getCacheOptions: (name) => ({ env: { SLOTFLOW_CACHE: user.getPath(name) } }),
  };
}
