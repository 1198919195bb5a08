import { join } from 'node:path';

import { InputError, type Split } from '@slotflow/core';
import {
  digestGold,
  formatCheckHeadline,
  formatHeadline,
  formatScoreNotes,
} from '@slotflow/evaluate';
import { readOntology, summarizeLabels } from '@slotflow/label';
import {
  checkOutputDirectory,
  type HashedDirectory,
  listTopLevelNames,
  publishOutputs,
  selectFiles,
} from '@slotflow/runner';

import { withContext } from '../context.js';
import { writeDemoCorpus } from '../demo-corpus.js';
import type { RecipeFlags } from '../flags.js';
import { printLabelTables } from '../label-tables.js';
import { resolveLocalPaths } from '../reading.js';
import { loadRecipe } from '../recipe/load.js';
import { warnIfReplacingModel } from '../replaced-model.js';
import { renderRunFiles } from '../run-record.js';
import { checkStageDirectory, publishStage } from '../stage-outputs.js';
import { runCheckStage } from '../stages/check.js';
import { planEvaluations, runEvaluateStage } from '../stages/evaluate.js';
import { FILES, RESULT_FILES } from '../stages/files.js';
import { runIngestStage } from '../stages/ingest.js';
import { runLabelStage } from '../stages/label.js';
import { runOntologyStage } from '../stages/ontology.js';
import { runPackStage } from '../stages/pack.js';
import { runPredictStage } from '../stages/predict.js';
import { runPreflightCheck } from '../stages/preflight-check.js';
import { openSplits } from '../stages/splits.js';
import { MODEL_OUTPUTS, readTraining, runTrainStage, TRAIN_OUTPUTS } from '../stages/train.js';
import {
  appendCaveats,
  checkMinJga,
  formatColumns,
  formatSplitCounts,
  printLines,
} from '../summary.js';

interface RunFlags extends RecipeFlags {
  readonly data?: string[];
  readonly out: string;
  readonly minJga?: number;
  readonly devOnly?: true;
  readonly until?: 'ingest' | 'label' | 'pack' | 'train' | 'predict' | 'evaluate';
}

const RUN_OUTPUTS = [
  ...MODEL_OUTPUTS,
  ...[FILES.predictions, FILES.metrics, FILES.checks, FILES.report, FILES.run],
];

const ORACLE_NOTE =
  'This model is an oracle: it reads the gold states. Its predictions are scored here, and not written out.';

export function runPipelineCommand(flags: RunFlags): Promise<void> {
  const { out, until = 'evaluate', devOnly = false } = flags;
  const isScored = until === 'evaluate';
  return withContext(flags, async (context) => {
    const recipe = await loadRecipe(flags);
    if (!isScored && flags.minJga !== undefined) {
      throw new InputError({
        cause: `--min-jga needs a score, and the run stops after ${until}`,
        remedy: 'Leave out one of --min-jga and --until.',
      });
    }
    const trainsModel = isScored || until === 'train' || until === 'predict';
    if (isScored) await checkOutputDirectory(out, RUN_OUTPUTS);
    else await checkStageDirectory(out, flags.data ?? []);
    if (trainsModel && !isScored)
      await checkOutputDirectory(out, [
        ...TRAIN_OUTPUTS,
        ...(until === 'predict' ? [FILES.predictions] : []),
      ]);
    const title = flags.data?.join(', ') ?? 'Synthetic demo';
    const paths = flags.data
      ? await resolveLocalPaths(flags.data, context)
      : [await writeDemoCorpus(context)];

    const ingested = await runIngestStage(paths, recipe.ingest, context);
    const { corpus } = ingested;
    if (until === 'ingest') return publishStage(out, [corpus], recipe);
    const splits = await openSplits(corpus, title, context.reporter);
    const plannedEvaluations = await planEvaluations(splits, recipe, devOnly, context);
    if (trainsModel) await warnIfReplacingModel(out, splits, context.reporter, ingested.inputs);

    const ontologyOutput = await runOntologyStage(splits, recipe, context);
    if (recipe.label.tagger === 'w2ner' && until !== 'label')
      await runPreflightCheck(splits, ontologyOutput, recipe, context, {
        allowOracle: isScored || until === 'pack',
      });
    const labels = await runLabelStage(splits, ontologyOutput, recipe, context);
    if (until === 'label') {
      await printLabelTables(labels.path, devOnly);
      return publishStage(out, [corpus, labels], recipe);
    }
    const packs = await runPackStage(splits, labels, recipe, context);
    if (until === 'pack') return publishStage(out, [corpus, labels, packs], recipe);
    const trained = await runTrainStage(splits, labels, packs, recipe, context, {
      allowOracle: isScored,
    });
    if (until === 'train') return publishStage(out, [corpus, labels, packs, trained], recipe);

    const training = await readTraining(trained);
    const { oracle, caveats = [] } = training;
    if (oracle) context.reporter.note(ORACLE_NOTE);
    const predictions = new Map<Split, HashedDirectory>();
    for (const split of splits.present) {
      const isRequired =
        split === 'test'
          ? !devOnly
          : plannedEvaluations.some((evaluation) => evaluation.split === split);
      if (isRequired)
        predictions.set(split, await runPredictStage(splits, split, trained, context));
    }
    const testPredictions = predictions.has('test') && !oracle ? [predictions.get('test')!] : [];
    if (until === 'predict')
      return publishStage(out, [corpus, labels, packs, trained, ...testPredictions], recipe);

    const checks = oracle ? undefined : await runCheckStage(splits, trained, context);
    const evaluations = await runEvaluateStage(
      splits,
      plannedEvaluations,
      predictions,
      { ontology: await readOntology(labels.path), caveats },
      context,
    );
    const texts = await renderRunFiles(
      {
        title,
        paths,
        recipe,
        ingested,
        training,
        evaluations,
        checks,
        testGoldDigest: splits.isLabelled('test')
          ? await digestGold(splits.readDialogs('test'), context.signal)
          : undefined,
        labels: await summarizeLabels(
          labels.path,
          evaluations.flatMap(({ evaluation }) => evaluation.wrongDialogs),
        ),
      },
      context,
    );
    const directories = [
      selectFiles(trained, FILES.model),
      ...testPredictions,
      selectFiles(corpus, FILES.rejected),
    ];
    await publishOutputs(out, { directories, texts, replaces: [...RESULT_FILES, FILES.rejected] });

    printLines(
      ...formatSplitCounts(ingested.manifest),
      '',
      ...formatColumns(
        evaluations.flatMap(({ name, evaluation: { metrics } }) => [
          [name, appendCaveats(formatHeadline(metrics), caveats)],
          ...formatScoreNotes(metrics)
            .filter((note) => !caveats.includes(note))
            .map((note) => ['', note]),
        ]),
      ),
      ...(checks ? ['', appendCaveats(formatCheckHeadline(checks), caveats)] : []),
      '',
      ...[...listTopLevelNames(directories), ...Object.keys(texts)].map(
        (name) => `Wrote ${join(out, name)}`,
      ),
    );
    const thresholdEvaluation =
      plannedEvaluations.find(({ split }) => split === 'test') ?? plannedEvaluations[0]!;
    checkMinJga(
      appendCaveats(`${thresholdEvaluation.name} JGA`, caveats),
      evaluations[plannedEvaluations.indexOf(thresholdEvaluation)]!.evaluation.metrics,
      flags.minJga,
    );
  });
}
