import { edc } from './edc/edc.js';
import { onepass } from './onepass/onepass.js';
import { svt } from './svt/svt.js';
import type { Tracker } from './tracker.js';

const TRACKERS_BY_NAME = { onepass, edc, svt };

export type TrackerName = keyof typeof TRACKERS_BY_NAME;
export const TRACKER_NAMES = Object.keys(TRACKERS_BY_NAME) as [TrackerName, ...TrackerName[]];
export const TRACKERS: Readonly<Record<TrackerName, Tracker>> = TRACKERS_BY_NAME;
