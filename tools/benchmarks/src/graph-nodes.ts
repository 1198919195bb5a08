import { type Program, type Tensor, variablesOf } from '@slotflow/tensor';

import { createVariableWriter } from '../../../packages/tensor/dist/session.js';
import { sortTopologically } from '../../../packages/tensor/dist/tensor.js';

/** Lists every node that a session of `programs` runs, including those that write its variables. */
export function listGraphNodes(programs: readonly Program[]): Tensor[] {
  const outputs = programs.flatMap((program) => Object.values(program));
  return sortTopologically([...outputs, ...variablesOf(programs).map(createVariableWriter)]);
}
