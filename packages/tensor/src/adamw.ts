import { computeGradients } from './gradients.js';
import { computeMuonDirection } from './muon.js';
import { add, atLeast, divide, multiply, subtract } from './ops/arithmetic.js';
import { STEP_KEY } from './ops/dropout.js';
import { cast, gather } from './ops/shape.js';
import { type HostTensors, input, native, scalar, type Tensor, type Variable } from './tensor.js';
import { filled, getHandle, readVariable, updateVariable } from './variable.js';

export interface AdamWSettings {
  readonly beta1: number;
  readonly beta2: number;
  readonly epsilon: number;
  readonly weightDecay: number;
  /** Whether weight decay also applies to biases and normalization parameters. Default false. */
  readonly decayVectors?: boolean;
  /** The maximum global L2 norm of the gradients. */
  readonly clipNorm: number;
}

export interface WeightTuning {
  /**
   * Multipliers of the learning rate and the weight decay. Both default to 1; a `rate` of 0 freezes
   * the weight.
   */
  readonly rate?: number;
  readonly decay?: number;
  /** Whether the matrix is updated by Muon instead of Adam. */
  readonly muon?: boolean;
}

/** Returns the optimizer overrides for the weight called `name`. */
export type Tuning = (name: string) => WeightTuning | undefined;

export interface StepValues {
  readonly seed: number;
  /** The 1-based step number. */
  readonly step: number;
  readonly learningRate: number;
}

/** Returns the feeds that a training step needs in addition to its batch. */
export function stepFeeds({ seed, step, learningRate }: StepValues): HostTensors {
  return {
    [STEP_KEY]: { shape: [2], data: Int32Array.of(seed, step) },
    learningRate: { shape: [], data: Float32Array.of(learningRate) },
  };
}

/**
 * Traces a training step: backward pass, clipping and AdamW. Returns the loss before the update.
 */
export function adamWStep(
  loss: Tensor,
  settings: AdamWSettings,
  tuning?: Tuning,
): { loss: Tensor; norm: Tensor } {
  const weightGradients = computeGradients(loss, (name) => tuning?.(name)?.rate === 0);
  const halfSquares = weightGradients.map(({ gradient }) =>
    native('L2Loss', [gradient], { shape: [] }),
  );
  // The control dependency on `loss` ensures that every weight is read before any weight is
  // updated.
  const norm = native(
    'Sqrt',
    [
      multiply(
        halfSquares.reduce((a, b) => add(a, b)),
        2,
      ),
    ],
    {
      after: [loss],
    },
  );
  const clipFactor = divide(scalar(settings.clipNorm), atLeast(norm, settings.clipNorm));

  const rate = input('learningRate', 'float32', []);
  const step = cast(gather(input(STEP_KEY, 'int32', [2]), scalar(1, 'int32')), 'float32');
  const betas = [scalar(settings.beta1), scalar(settings.beta2)];
  const powers = betas.map((beta) => native('Pow', [beta, step]));
  // TensorFlow adds epsilon before the second moment's bias correction, whereas the Adam paper adds
  // it after.
  const epsilon = multiply(native('Sqrt', [subtract(scalar(1), powers[1]!)]), settings.epsilon);

  const updates = weightGradients.map(({ variable, gradient }) => {
    const createMoment = (name: string): Variable => ({
      ...variable,
      name: `${name}/${variable.name}`,
      initial: filled(0),
      role: 'optimizer',
    });
    const factors = tuning?.(variable.name);
    const weightLearningRate = multiply(rate, factors?.rate ?? 1);
    const weightDecay = settings.weightDecay * (factors?.decay ?? 1);
    const decayFraction = native('Mul', [weightLearningRate, scalar(weightDecay)], {
      after: [norm],
    });
    const decay =
      (variable.decays || settings.decayVectors) && weightDecay > 0
        ? [
            updateVariable(
              'AssignSubVariableOp',
              variable,
              multiply(readVariable(variable), decayFraction),
            ),
          ]
        : [];
    if (factors?.muon) {
      const direction = computeMuonDirection(
        multiply(gradient, clipFactor),
        createMoment('muon.mean'),
      );
      const delta = native('Mul', [direction, weightLearningRate], { after: decay });
      return updateVariable('AssignSubVariableOp', variable, delta);
    }
    const handles = [variable, createMoment('adam.mean'), createMoment('adam.square')].map(
      getHandle,
    );
    const operands = [
      ...handles,
      ...powers,
      weightLearningRate,
      ...betas,
      epsilon,
      multiply(gradient, clipFactor),
    ];
    return native('ResourceApplyAdam', operands, {
      attributes: { T: { type: 'float32' } },
      after: decay,
    });
  });
  return { loss: native('Identity', [loss], { after: updates }), norm };
}
