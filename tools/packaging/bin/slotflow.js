#!/usr/bin/env node
/** The root package's command. A checkout runs the app in place, as its bundle may be out of date. */
import { existsSync } from 'node:fs';

const inCheckout = new URL('../../../apps/pipeline/bin/slotflow.js', import.meta.url);
await import(
  existsSync(inCheckout)
    ? inCheckout.href
    : '../../../bundle/node_modules/@slotflow/pipeline/bin/slotflow.js'
);
