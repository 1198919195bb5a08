import { TRACKER_NAMES } from '@slotflow/models';
import { expect, it } from 'vitest';

import { listSettings } from './list-settings.js';

it.each(TRACKER_NAMES)('has a description for every setting of %s', (tracker) => {
  const settings = listSettings(tracker);
  expect(settings.map(({ key }) => key)).toContain('model.dropout');
  const undescribed = settings.filter(({ description = '' }) => !/^[A-Z].*\.$/.test(description));
  expect(undescribed.map(({ key }) => key)).toEqual([]);
});

it.each([
  { key: 'train', isSection: true },
  { key: 'train.warmup', defaultValue: 0.06, isRequired: false, isSection: false },
  { key: 'evaluate.name', isRequired: true },
  { key: 'pack.backbone.positions', defaultValue: 1024 },
])('lists $key', (expected) => {
  expect(listSettings('edc')).toContainEqual(expect.objectContaining(expected));
});
