import { resolve } from 'node:path';

import { formatJson } from '@slotflow/core';
import {
  type CheckResult,
  type LabelReport,
  type NamedEvaluation,
  renderReport,
} from '@slotflow/evaluate';

import type { Context } from './context.js';
import type { Recipe } from './recipe/schema.js';
import { FILES } from './stages/files.js';
import type { Ingested } from './stages/ingest.js';
import type { Training } from './stages/train.js';
import { formatPercent } from './summary.js';
import { VERSION } from './version.js';

export interface FinishedRun {
  readonly title: string;
  readonly paths: readonly string[];
  readonly recipe: Recipe;
  readonly ingested: Ingested;
  readonly training: Training;
  readonly evaluations: readonly NamedEvaluation[];
  /** Undefined for an oracle model. */
  readonly checks: CheckResult | undefined;
  readonly labels: LabelReport;
  /** The result of `digestGold`. Undefined without a labelled test split. */
  readonly testGoldDigest: string | undefined;
}

/** Returns the contents of metrics.json, checks.json, report.html and run.json, by file name. */
export async function renderRunFiles(
  run: FinishedRun,
  { stages, reporter: { notes } }: Context,
): Promise<Record<string, string>> {
  const { title, recipe, ingested, evaluations, checks, labels } = run;
  const { settings, device, tensorflow, caveats, ...training } = run.training;
  const facts = {
    Tracker: recipe.tracker,
    Seed: String(recipe.seed),
    Epochs: String(settings.epochs),
    'Weights kept': `step ${training.keptStep} of ${training.steps}`,
    Padding: formatPercent(training.paddingShare),
    Device: `${device.toUpperCase()}, TensorFlow ${tensorflow}`,
  };
  return {
    [FILES.metrics]: formatJson(
      Object.fromEntries(evaluations.map(({ name, evaluation }) => [name, evaluation.metrics])),
    ),
    ...(checks && { [FILES.checks]: formatJson(checks) }),
    [FILES.report]: await renderReport({
      title,
      evaluations,
      checks,
      caveats,
      labels,
      history: training.history,
      stages,
      facts,
      notes,
    }),
    [FILES.run]: formatJson({
      data: run.paths.map((path) => resolve(path)),
      inputs: ingested.inputs,
      testGoldDigest: run.testGoldDigest,
      splits: ingested.manifest.splits,
      recipe: { ...recipe, train: settings },
      versions: { slotflow: VERSION, node: process.versions.node, tensorflow },
      device,
      stages,
      notes,
      caveats,
      training,
    }),
  };
}
