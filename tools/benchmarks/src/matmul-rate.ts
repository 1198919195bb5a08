/** Prints the peak FLOP/s of a square matrix multiplication. Usage: matmul-rate.ts SIZE REPEATS */
import { compile, filled, initialValues, matMul, sum, weight } from '@slotflow/tensor';

const [matrixSize, repeatCount] = process.argv.slice(2).map(Number) as [number, number];
const createSquareMatrix = (name: string): ReturnType<typeof weight> =>
  weight(name, [matrixSize, matrixSize], filled(1));
const program = { total: sum(matMul(createSquareMatrix('a'), createSquareMatrix('b'))) };
const session = await compile([program], { device: 'cpu' });
session.write(initialValues(session.variables, 1));
const seconds = Array.from({ length: repeatCount }, () => {
  const startTime = performance.now();
  session.run(program, {});
  return (performance.now() - startTime) / 1000;
});
session.close();
console.log((2 * matrixSize ** 3) / Math.min(...seconds));
