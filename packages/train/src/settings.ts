import { languagePackSchema } from '@slotflow/label';
import { z } from 'zod';

const fraction = z.number().min(0).max(1);

export const trainSettingsSchema = z.strictObject({
  epochs: z
    .union([z.literal('auto'), z.literal('few'), z.int().min(1)])
    .default('auto')
    .describe(
      'Sets the number of training epochs. `auto` is 50 for 2,000 rounds and 8 for 55,000. ' +
        '`few`, which suits a pretrained encoder, is 12 and 5.',
    ),
  learningRate: z
    .number()
    .positive()
    .default(1e-3)
    .describe('Sets the peak learning rate of AdamW, which decays linearly to 0 after the warmup.'),
  warmup: fraction
    .default(0.06)
    .describe(
      'Sets the fraction of training steps over which the learning rate increases linearly ' +
        'to its peak.',
    ),
  beta1: z
    .number()
    .min(0)
    .lt(1)
    .default(0.9)
    .describe("Sets AdamW's decay rate for the first moment of the gradient."),
  beta2: z
    .number()
    .min(0)
    .lt(1)
    .default(0.999)
    .describe("Sets AdamW's decay rate for the second moment of the gradient."),
  epsilon: z
    .number()
    .positive()
    .default(1e-8)
    .describe('Sets the constant that AdamW adds to the denominator for numerical stability.'),
  weightDecay: z.number().min(0).default(0.05).describe("Sets AdamW's weight decay."),
  decayVectors: z
    .boolean()
    .default(false)
    .describe('Applies weight decay to biases and normalization parameters too.'),
  clipNorm: z
    .number()
    .positive()
    .default(1)
    .describe('Clips the norm of the gradient to this value.'),
  substitution: z
    .union([z.literal('auto'), z.literal('often'), fraction])
    .default('auto')
    .describe(
      'Sets the probability that augmentation replaces a value in an epoch. `auto` ' +
        'decreases from 0.5 to 0.15 as the corpus grows, and `often` decreases from 0.85.',
    ),
  behaviors: z
    .union([z.literal('auto'), fraction])
    .default('auto')
    .describe(
      'Sets the probability that a dialog is followed by a [generated one](augmentation.md) ' +
        'in an epoch, for onepass. `auto` decreases from 1 to 0.25 as the corpus grows.',
    ),
  languagePack: languagePackSchema
    .nullable()
    .default(null)
    .describe(
      'Extends or replaces the [wording](augmentation.md#language-packs) of generated dialogs.',
    ),
  realLengths: z
    .boolean()
    .default(true)
    .describe(
      "Makes the synthetic names that are built from a pretrained encoder's words about as " +
        "long as the slot's real values, instead of up to three words longer.",
    ),
  hideWords: fraction
    .default(0.04)
    .describe('Sets the fraction of words that are masked during training.'),
  hideMentions: fraction
    .default(0.15)
    .describe('Sets the fraction of mentions that are masked during training.'),
  averaging: fraction
    .default(0.15)
    .describe(
      'Sets the fraction of training steps over which weights are averaged before they are ' +
        'evaluated or saved; 0 disables averaging.',
    ),
  devChecks: z
    .int()
    .min(1)
    .default(8)
    .describe(
      'Sets the number of evenly spaced evaluations on the dev split. The best weights are ' +
        'kept.',
    ),
  select: z
    .enum(['jga', 'accuracy'])
    .default('jga')
    .describe(
      'Selects the metric that determines the best weights: strict `jga`, or teacher-forced ' +
        'token `accuracy` for a tracker that generates text.',
    ),
});

export type TrainSettings = z.infer<typeof trainSettingsSchema>;
export type ResolvedSettings = TrainSettings &
  Record<'epochs' | 'substitution' | 'behaviors', number>;

/**
 * A setting that equals `value` for a corpus of `rounds` rounds, and decreases as a power law of
 * the corpus size.
 */
interface SizeRule {
  readonly value: number;
  readonly rounds: number;
  readonly power: number;
  readonly range: readonly [min: number, max: number];
}

const EPOCH_RULES = {
  auto: { value: 50, rounds: 2000, power: 0.55, range: [2, 60] },
  few: { value: 12, rounds: 2000, power: 0.27, range: [2, 60] },
} satisfies Record<string, SizeRule>;
const SUBSTITUTION_RULES = {
  auto: { value: 0.5, rounds: 6000, power: 0.5, range: [0.15, 0.5] },
  often: { value: 0.85, rounds: 6000, power: 0.7, range: [0.15, 0.85] },
} satisfies Record<string, SizeRule>;
const BEHAVIOR_RULES = {
  auto: { value: 0.45, rounds: 3000, power: 0.3, range: [0.25, 1] },
} satisfies Record<string, SizeRule>;

/** Returns `setting` if it is a number, or else the value of the rule that it names. */
function resolveBySize<Name extends string>(
  setting: NoInfer<Name> | number,
  rules: Record<Name, SizeRule>,
  roundCount: number,
): number {
  if (typeof setting === 'number') return setting;
  const { value, rounds, power, range } = rules[setting];
  return Math.min(Math.max(value * (rounds / roundCount) ** power, range[0]), range[1]);
}

/**
 * Applies defaults, and resolves size-dependent presets such as `auto` for a train split of
 * `roundCount` labelled rounds.
 */
export function resolveSettings(
  overrides: Partial<TrainSettings>,
  roundCount: number,
): ResolvedSettings {
  const settings = trainSettingsSchema.parse(overrides);
  return {
    ...settings,
    epochs: Math.round(resolveBySize(settings.epochs, EPOCH_RULES, roundCount)),
    substitution: resolveBySize(settings.substitution, SUBSTITUTION_RULES, roundCount),
    behaviors: resolveBySize(settings.behaviors, BEHAVIOR_RULES, roundCount),
  };
}
