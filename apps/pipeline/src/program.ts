/** Defines the commands and their options. Each command's module is imported lazily. */
import { Command, Option } from 'commander';

import {
  addExecutorFlags,
  addReadingFlags,
  addRecipeFlags,
  addScoringFlags,
  addShardFlags,
  appendValue,
  createCountParser,
  createDeviceOption,
  createInitOption,
  createMinJgaOption,
  createOlderThanOption,
  createSeedOption,
  createSplitOption,
  rejectEmptyValues,
} from './flags.js';
import { VERSION } from './version.js';

const PATH_HELP = 'a file, directory, .gz, .zip, ingested directory or public corpus name';
const GOLD_HELP = 'a corpus, or a file in the predictions shape';
const SHARDED_COMMANDS = ['run', 'ingest', 'label', 'predict'];

function createLazyAction<Args extends unknown[]>(
  load: () => Promise<(...args: Args) => Promise<void>>,
): (...args: Args) => Promise<void> {
  return async (...args) => (await load())(...args);
}

export function createProgram(): Command {
  const program = new Command('slotflow')
    .description('Turns conversation logs into a trained, scored dialog state tracker.')
    .version(VERSION)
    .exitOverride()
    .hook('preAction', (_, command) => rejectEmptyValues(command))
    .configureOutput({
      outputError: (text, write) =>
        write(
          `slotflow: ${text
            .replace(/^error: /, '')
            .trim()
            .replaceAll('\n', ' ')
            .replace(/\.$/, '')}. See --help.\n`,
        ),
    });
  const addCommand = (usage: string, description: string): Command =>
    program.command(usage).description(description);

  addReadingFlags(
    addCommand('run', 'ingest, label, pack, train, predict and evaluate')
      .option('--data <path>', `${PATH_HELP} (default: a synthetic demo)`, appendValue)
      .option('--out <dir>', 'the directory for the results', 'out'),
  )
    .addOption(createSeedOption())
    .addOption(createDeviceOption())
    .addOption(createInitOption())
    .addOption(createMinJgaOption())
    .option('--dev-only', 'leave the test split unscored')
    .addOption(
      new Option('--until <stage>', 'stop after this stage').choices([
        'ingest',
        'label',
        'pack',
        'train',
        'predict',
        'evaluate',
      ]),
    )
    .action(createLazyAction(async () => (await import('./commands/run.js')).runPipelineCommand));

  addReadingFlags(
    addCommand('ingest', 'read dialogs into Arrow files')
      .argument('<path...>', PATH_HELP)
      .requiredOption('--out <dir>', 'the directory to write'),
  ).action(createLazyAction(async () => (await import('./commands/ingest.js')).runIngestCommand));

  for (const [name, description, previousStage] of [
    ['label', 'fit the ontology and tag mentions', 'ingest'],
    ['pack', 'fit the tokenizer and pack batches', 'label'],
    ['train', 'train a tracker', 'pack'],
  ] as const) {
    const stage = addRecipeFlags(
      addCommand(name, description)
        .requiredOption('--data <dir>', `the directory that ${previousStage} wrote`)
        .requiredOption('--out <dir>', 'the directory to write'),
    )
      .addOption(createSeedOption())
      .addOption(createDeviceOption())
      .action(
        createLazyAction(async () =>
          (await import('./commands/stage.js')).createStageCommand(name),
        ),
      );
    if (name === 'train') stage.addOption(createInitOption());
  }

  addReadingFlags(
    addCommand('predict', 'track the state of every round')
      .requiredOption('--model <dir>', 'a model directory, or the run directory that holds it')
      .requiredOption('--data <path>', PATH_HELP, appendValue)
      .requiredOption('--out <file>', 'a .json, .jsonl or .arrow file')
      .addOption(createSplitOption('one split (default: every dialog)')),
  )
    .option('--acts', 'predict dialog acts too, with an edc model')
    .option('--confidence', 'write each round’s confidence too')
    .option(
      '--least-confident <n>',
      'and list this many dialogs to label next',
      createCountParser(1e6),
    )
    .addOption(createDeviceOption())
    .action(
      createLazyAction(async () => (await import('./commands/predict.js')).runPredictCommand),
    );

  addCommand('track', 'track live conversations: JSON Lines on stdin and stdout, or a prompt')
    .requiredOption('--model <dir>', 'a model directory, or the run directory that holds it')
    .option(
      '--cache-megabytes <n>',
      'memory for keys and values (default: 192)',
      createCountParser(1e6),
    )
    .option(
      '--idle-timeout-seconds <n>',
      'expire a conversation that is idle this long (default: 86400)',
      createCountParser(2e6),
    )
    .option(
      '--max-conversations <n>',
      'expire the least recently used beyond this count (default: 50000)',
      createCountParser(1e7),
    )
    .option('--json', 'use JSON Lines at a terminal too')
    .addOption(createDeviceOption())
    .action(createLazyAction(async () => (await import('./commands/track.js')).runTrackCommand));

  addReadingFlags(
    addCommand('check', 'test a model on corrections, negations, stalling and other kinds of reply')
      .requiredOption('--model <dir>', 'a model directory, or the run directory that holds it')
      .option('--cases <file>', 'dialogs that end with the expected state (default: generated)')
      .option(
        '--min-accuracy <x>',
        'exit 3 if accuracy is below this: 0.8, 80 or 80%',
        createMinJgaOption().parseArg!<number>,
      )
      .option('--json', 'print JSON'),
  )
    .addOption(createDeviceOption())
    .action(createLazyAction(async () => (await import('./commands/check.js')).runCheckCommand));

  addScoringFlags(
    addCommand('score', 'score any system’s predictions')
      .requiredOption('--gold <path>', GOLD_HELP)
      .requiredOption('--pred <file>', 'the predictions, or a run directory'),
  )
    .option('--acts', 'score the predicted dialog acts too')
    .addOption(createMinJgaOption())
    .action(createLazyAction(async () => (await import('./commands/score.js')).runScoreCommand));

  addScoringFlags(
    addCommand('compare', 'test whether two systems differ, and list the dialogs that changed')
      .argument('<a>', 'predictions, or a run directory')
      .argument('<b>', 'predictions, or a run directory')
      .option('--gold <path>', `${GOLD_HELP} (default: the data of the run directory named)`),
  ).action(createLazyAction(async () => (await import('./commands/compare.js')).runCompareCommand));

  addReadingFlags(
    addCommand('inspect', 'describe a corpus, and the best score that it allows')
      .argument('[path...]', PATH_HELP)
      .option('--data <path>', 'the same as a path argument', appendValue)
      .option('--json', 'print JSON'),
  ).action(createLazyAction(async () => (await import('./commands/inspect.js')).runInspectCommand));

  addReadingFlags(
    addCommand('cost', 'estimate the work in an epoch of each of EDC’s designs')
      .argument('[path...]', PATH_HELP)
      .option('--data <path>', 'the same as a path argument', appendValue)
      .addOption(createSplitOption('the split to count').default('train'))
      .option('--json', 'print JSON'),
  ).action(createLazyAction(async () => (await import('./commands/cost.js')).runCostCommand));

  addReadingFlags(
    addCommand('export', 'print dialogs as native JSON Lines')
      .argument('<path...>', PATH_HELP)
      .addOption(createSplitOption('one split (default: every dialog)')),
  ).action(createLazyAction(async () => (await import('./commands/export.js')).exportDialogs));

  addExecutorFlags(
    addCommand('sweep', 'run a grid of data, recipes, settings and seeds into one table')
      .argument('<file>', 'a YAML or JSON file that describes the grid')
      .requiredOption('--out <dir>', 'the directory for the table and the runs'),
  )
    .addOption(createDeviceOption())
    .action(createLazyAction(async () => (await import('./commands/sweep.js')).runSweepCommand));

  program
    .command('task <directory>', { hidden: true })
    .action(createLazyAction(async () => (await import('./commands/task.js')).runTaskCommand));

  const cache = addCommand('cache', 'list or prune the stage cache');
  cache
    .command('list', { isDefault: true })
    .description('show each entry’s size, last use and state')
    .option('--json', 'print JSON')
    .action(createLazyAction(async () => (await import('./commands/cache.js')).listCache));
  cache
    .command('prune')
    .description('remove the entries that no command is using')
    .addOption(createOlderThanOption())
    .option('--unfinished', 'remove the checkpoints and shards of unfinished work too')
    .option('--dry-run', 'only show what would be removed')
    .action(createLazyAction(async () => (await import('./commands/cache.js')).pruneCache));

  addCommand('doctor', 'set up TensorFlow, and report missing requirements').action(
    createLazyAction(async () => (await import('./commands/doctor.js')).runDoctorCommand),
  );

  for (const subcommand of program.commands)
    if (SHARDED_COMMANDS.includes(subcommand.name())) addShardFlags(subcommand);
  return program;
}
