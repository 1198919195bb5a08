import { feedsOf, packedTable } from '@slotflow/pack';
import { expect, it } from 'vitest';

import { spec, trainDialogs } from './orders.fixture.js';
import { resolveSettings } from './settings.js';
import { createTrainingBatches } from './training-batches.js';

const NO_AUGMENTATION = { substitution: 0, hideWords: 0, hideMentions: 0 };

function collectEpoch(epoch, overrides = {}, seed = 1) {
  const stage = createTrainingBatches({ spec, settings: resolveSettings(overrides, 48), seed });
  return Array.fromAsync(packedTable.rows(stage(trainDialogs)).open({ epoch }));
}

it('yields each dialog once per epoch, in batches determined by the seed and epoch', async () => {
  const getDialogGroups = (batches) =>
    batches.map(({ dialogs }) => dialogs.toSorted().join()).sort();
  const first = await collectEpoch(1);
  const ids = first.flatMap(({ dialogs }) => dialogs);
  expect([ids.length, new Set(ids).size]).toEqual([24, 24]);
  expect(await collectEpoch(1)).toEqual(first);
  expect(getDialogGroups(await collectEpoch(2))).not.toEqual(getDialogGroups(first));
  expect(getDialogGroups(await collectEpoch(1, {}, 2))).not.toEqual(getDialogGroups(first));
});

it.each([
  ['substitution', 'choiceColumn'],
  ['hideWords', 'token'],
  ['hideMentions', 'mention'],
])('applies the %s setting to the %s input', async (setting, name) => {
  const collectFeeds = async (overrides) =>
    (await collectEpoch(0, overrides)).map(({ tensors }) => feedsOf(tensors)[name]);
  expect(await collectFeeds({ ...NO_AUGMENTATION, [setting]: 0.5 })).not.toEqual(
    await collectFeeds(NO_AUGMENTATION),
  );
});
