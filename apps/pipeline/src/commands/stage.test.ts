import { beforeAll, expect, it } from 'vitest';

import {
  createDemoRecords,
  createUserWithRun,
  getTinyRunCommand,
  WEIGHTS,
} from '../user.fixture.js';

const user = createUserWithRun();

beforeAll(async () => {
  // Uses a separate cache, so that the stages do not reuse the outputs of `run`.
  const separateCache = { env: { SLOTFLOW_CACHE: user.getPath('separate-cache') } };
  await user.expectSuccess('ingest data.jsonl --out ingested', separateCache);
  await user.expectSuccess(
    'label --data ingested --recipe tiny.json --out labelled',
    separateCache,
  );
  await user.expectSuccess('pack --data labelled --out packed', separateCache);
  await user.expectSuccess('train --data packed --out trained', separateCache);
});

it('produces the same weights as `run` when the stages run sequentially', () => {
  expect(user.digestFile(`trained/${WEIGHTS}`)).toBe(user.digestFile(`out/${WEIGHTS}`));
});

it('ingests to a manifest and an Arrow file for each split', async () => {
  expect(user.readJson('ingested/manifest.json')).toMatchObject({
    formatVersion: 1,
    splits: { train: { dialogs: 16 }, dev: { dialogs: 3 }, test: { dialogs: 4 } },
  });
  expect(user.readFile('ingested/test/dialogs.arrow')).toMatch(/^ARROW1/);
});

it('exports the dialogs from the output directory of a later stage', async () => {
  const { stdout } = await user.expectSuccess('export trained --split dev');
  const dev = createDemoRecords().filter(({ split }) => split === 'dev');
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual(dev);
});

it('writes the same files with `run --until` as with the stage command', async () => {
  await user.expectSuccess(`${getTinyRunCommand('data.jsonl', 'until')} --until pack`);
  expect(user.snapshotFiles('until')).toEqual(user.snapshotFiles('packed'));
});

it.each([
  ['label --data ingested --set ingest.domains=[hotel]', 'ingest'],
  ['train --data packed --set pack.minWordDialogs=5', 'pack'],
])('rejects `%s`, which overrides a setting of a completed stage', async (line, stage) => {
  expect(await user.expectInputError(`${line} --out no`)).toContain(
    `Run \`slotflow ${stage}\` again`,
  );
});

it('rejects resetting an applied setting to its default, and retains it if the recipe omits it', async () => {
  await user.expectSuccess('label --data ingested --set label.sampling=false --out plain');
  const errorMessage = await user.expectInputError(
    'pack --data plain --set label.sampling=true --out no',
  );
  expect(errorMessage).toContain('another "label"');
  await user.expectSuccess('pack --data plain --recipe tiny.json --out plain');
  expect(user.readJson('plain/recipe.json')).toMatchObject({
    label: { sampling: false },
    model: { width: 16 },
  });
});

it.each([
  ['label --data data.jsonl', 'ingest'],
  ['pack --data ingested', 'label'],
  ['train --data labelled', 'pack'],
])('names the stage to run before `%s`', async (line, stage) => {
  expect(await user.expectInputError(`${line} --out no`)).toContain(`\`slotflow ${stage}\` wrote`);
});
