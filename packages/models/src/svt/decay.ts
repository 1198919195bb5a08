/**
 * SVT-DST weights the turn at distance n by ψ(n), the integral of a decreasing function η over [n,
 * n + 1].
 */

/** An antiderivative of each η. */
const INTEGRALS = {
  /** η = 1 − x/30 */
  linear: (x: number): number => x - x ** 2 / 60,
  /** η = (x − 30)²/900 */
  quadratic: (x: number): number => (x - 30) ** 3 / 2700,
  /** η = 1/(x + 1) */
  inverse: (x: number): number => Math.log(x + 1),
  /** η = 1/(2(x + 1)) */
  'half-inverse': (x: number): number => Math.log(x + 1) / 2,
  /** η = 1/(2(x + 1)) + 1 */
  'half-inverse-plus-one': (x: number): number => Math.log(x + 1) / 2 + x,
};

export type Decay = keyof typeof INTEGRALS;
export const DECAYS = Object.keys(INTEGRALS) as [Decay, ...Decay[]];

/** Two of the functions reach 0 at 30, so larger turn distances are clamped to this value. */
export const MAX_TURN_DISTANCE = 29;

export function computeTurnWeight(decay: Decay, turnDistance: number): number {
  const n = Math.min(turnDistance, MAX_TURN_DISTANCE);
  return INTEGRALS[decay](n + 1) - INTEGRALS[decay](n);
}
