/** Compares the FLOP/s of training steps with the machine's peak for matrix multiplication. */
import { formatMarkdownTable } from './markdown.js';
import {
  type Command,
  createScriptCommand,
  getReferenceScriptPath,
  measureCommand,
} from './measure.js';
import { preparePython } from './python.js';

const MATRIX_SIZE = '2048';
const REPEAT_COUNT = '12';
const HEADER = ['Work', 'Matrix multiplication GFLOP', 'GFLOP/s', 'Fraction of the peak rate'];

export interface MatmulWorkload {
  readonly work: string;
  readonly operations: number;
  readonly seconds: number;
}

export async function reportMatmulUtilization(rows: readonly MatmulWorkload[]): Promise<string> {
  const measureFlops = async (command: Command): Promise<number> =>
    Number((await measureCommand([...command, MATRIX_SIZE, REPEAT_COUNT])).stdout);
  const tensorflowRate = await measureFlops(
    createScriptCommand(new URL('matmul-rate.ts', import.meta.url)),
  );
  const pytorchRate = await measureFlops([
    preparePython(['torch']),
    getReferenceScriptPath('matmul_rate.py'),
  ]);
  const formatGiga = (operations: number): string => (operations / 1e9).toFixed(0);
  const lines = rows.map(({ work, operations, seconds }) => [
    work,
    formatGiga(operations),
    formatGiga(operations / seconds),
    `${((100 * operations) / seconds / Math.max(tensorflowRate, pytorchRate)).toFixed(0)}%`,
  ]);
  const rates = `A large matrix multiplication reaches ${formatGiga(tensorflowRate)} GFLOP/s in TensorFlow and ${formatGiga(pytorchRate)} in PyTorch.`;
  return `${rates}\n\n${formatMarkdownTable(HEADER, lines)}`;
}
