/**
 * Options shared by several commands. `--help` loads this module, so it imports no workspace
 * package.
 */
import type { Split } from '@slotflow/core';
import type { DeviceChoice } from '@slotflow/tensor';
import { type Command, InvalidArgumentError, Option } from 'commander';

import { type ExecutorName, EXECUTORS } from './executors/table.js';

export interface ReadingFlags {
  readonly format?: string;
  readonly domains?: string[];
  readonly asSplit?: Split;
  readonly states?: string;
  readonly skipInvalid?: true;
  readonly encoding?: string;
  readonly recipe?: string;
  readonly set?: string[];
}

/** Flags that distribute work over processes and machines. They do not affect the outputs. */
export interface ExecutionFlags {
  readonly shards?: number;
  readonly executor?: ExecutorName;
  readonly jobs?: number;
  readonly cores?: number;
}

export interface RecipeFlags extends ReadingFlags, ExecutionFlags {
  readonly seed?: number;
  readonly device?: DeviceChoice;
  readonly init?: string;
}

export interface ScoringFlags extends ReadingFlags {
  readonly split?: Split;
  readonly protocol: string;
  readonly variants?: string;
  readonly json?: true;
}

const SPLITS: Split[] = ['train', 'dev', 'test'];
/** Each shard needs an open file descriptor while batches are distributed and merged. */
const MAX_SHARD_COUNT = 1000;

export function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/**
 * Rejects empty option values. An unset shell variable yields `--out ""`, the working directory.
 */
export function rejectEmptyValues(command: Command): void {
  const emptyOption = command.options.find((option) =>
    [command.getOptionValue(option.attributeName()) as unknown].flat().includes(''),
  );
  if (emptyOption) command.error(`option '${emptyOption.flags}' has an empty value`);
}

export function createSplitOption(description: string): Option {
  return new Option('--split <split>', description).choices(SPLITS);
}

export function createDeviceOption(): Option {
  return new Option('--device <device>', 'where to compute (default: a GPU if one works)').choices([
    'auto',
    'cpu',
    'gpu',
  ]);
}

export function createSeedOption(): Option {
  return new Option('--seed <n>', 'seed of every random draw (default: 1)').argParser((text) => {
    if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Expected an integer, such as 7.');
    return Number(text);
  });
}

export function createInitOption(): Option {
  return new Option('--init <model>', 'a model to continue from');
}

export function createMinJgaOption(): Option {
  return new Option('--min-jga <x>', 'exit 3 if JGA is below this: 0.8, 80 or 80%').argParser(
    (text) => {
      const number = /^[\d.]+%?$/.test(text) ? Number(text.replace('%', '')) : NaN;
      if (!(number <= 100))
        throw new InvalidArgumentError('Expected a fraction such as 0.8, or 80%.');
      return number > 1 || text.endsWith('%') ? number / 100 : number;
    },
  );
}

export function createCountParser(max: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from 1 to ${max}.`);
  };
}

export function createOlderThanOption(): Option {
  return new Option('--older-than <days>', 'only entries unused for this long').argParser(
    (text) => {
      if (!/^\d+(\.\d+)?$/.test(text))
        throw new InvalidArgumentError('Expected a number of days, such as 30.');
      return Number(text);
    },
  );
}

export function addExecutorFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--executor <name>', 'where tasks run (default: local)').choices(
        Object.keys(EXECUTORS),
      ),
    )
    .option(
      '--jobs <n>',
      'maximum concurrent tasks (default: all available capacity)',
      createCountParser(10_000),
    )
    .option('--cores <n>', 'cores for each task (default: 1)', createCountParser(1024));
}

export function addShardFlags(command: Command): Command {
  return addExecutorFlags(
    command.option(
      '--shards <n>',
      'split the work into this many tasks',
      createCountParser(MAX_SHARD_COUNT),
    ),
  ).hook('preAction', () => {
    const flags = command.opts<ExecutionFlags>();
    const unusedFlag = (['executor', 'jobs', 'cores'] as const).find((name) => flags[name]);
    if (unusedFlag && !flags.shards) command.error(`option '--${unusedFlag}' needs '--shards <n>'`);
  });
}

export function addRecipeFlags(command: Command): Command {
  return command
    .option('--recipe <name|file>', 'a built-in recipe, or a YAML or JSON file (default: quick)')
    .option('--set <key=value>', 'change one recipe setting, such as train.epochs=5', appendValue);
}

export function addReadingFlags(command: Command): Command {
  const appendNames = (text: string, previous: string[] = []): string[] => [
    ...previous,
    ...text.split(',').map((name) => name.trim()),
  ];
  return addRecipeFlags(command)
    .option('--format <name>', 'the input format (default: recognised from the content)')
    .option('--domains <a,b>', 'keep only these domains', appendNames)
    .addOption(new Option('--as-split <split>', 'put every dialog in this split').choices(SPLITS))
    .addOption(
      new Option('--states <kind>', 'whether native files contain full states or changes').choices([
        'full',
        'changes',
      ]),
    )
    .option(
      '--encoding <name>',
      'the encoding of text files, such as windows-1252 (default: UTF-8)',
    )
    .option('--skip-invalid', 'skip invalid records, and report the reasons');
}

export function addScoringFlags(command: Command): Command {
  return addReadingFlags(
    command
      .addOption(
        createSplitOption('the split to score (default: the declared test split, or else all)'),
      )
      .option(
        '--protocol <name>',
        'strict, unspaced, edc, trade, trippy, multiwoz-2.2, sgd or mwzeval',
        'strict',
      )
      .option('--variants <file>', 'lists of equivalent values, for the trippy protocol')
      .option('--json', 'print JSON'),
  );
}
