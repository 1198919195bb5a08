import { expect, it, onTestFinished } from 'vitest';

import { multiply, sum } from './ops/arithmetic.js';
import { replicateGraph } from './replicas.js';
import { compile, initialValues } from './session.js';
import { ANY, input } from './tensor.js';
import { filled, weight } from './variable.js';

it.each([3, 2])(
  'returns separate outputs for each of %i batches with three replicas',
  async (count) => {
    const scaled = multiply(input('x', 'float32', [ANY]), weight('scale', [1], filled(10)));
    const replicas = replicateGraph({ scaled, total: sum(scaled) }, 3);
    const session = await compile(replicas.programs);
    onTestFinished(session.close);
    session.write(initialValues(session.variables, 1));
    const batches = [[1], [2, 3], [4, 5, 6]].slice(0, count);
    const outputs = await replicas.run(
      session,
      batches.map((x) => ({ x: { shape: [x.length], data: Float32Array.from(x) } })),
    );
    expect(outputs.map(({ scaled, total }) => [...scaled.data, ...total.data])).toEqual(
      [
        [10, 10],
        [20, 30, 50],
        [40, 50, 60, 150],
      ].slice(0, count),
    );
  },
);
