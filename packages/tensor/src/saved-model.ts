/** Writes traced nodes in TensorFlow's text format for a SavedModel. */
import { type Attribute, type DType, getDtype, type Shape, type Tensor } from './tensor.js';

export const TAG = 'serve';

const TYPE_NAMES: Record<DType, string> = {
  float32: 'DT_FLOAT',
  int32: 'DT_INT32',
  int64: 'DT_INT64',
  bool: 'DT_BOOL',
  resource: 'DT_RESOURCE',
};

function formatShape(shape: Shape): string {
  return `{ ${shape.map((size) => `dim { size: ${size} }`).join(' ')} }`;
}

function formatAttribute(value: Attribute): string {
  if (typeof value === 'number') return `i: ${value}`;
  if (typeof value === 'boolean') return `b: ${value}`;
  if (typeof value === 'string') return `s: ${JSON.stringify(value)}`;
  if ('type' in value) return `type: ${TYPE_NAMES[value.type]}`;
  if ('shape' in value) return `shape ${formatShape(value.shape)}`;
  const { shape, data } = value.tensor;
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const content = bytes.toString('hex').replace(/../g, '\\x$&');
  const type = TYPE_NAMES[getDtype(value.tensor)];
  return `tensor { dtype: ${type} tensor_shape ${formatShape(shape)} tensor_content: "${content}" }`;
}

/** `nodes` must be in topological order. Nodes with identical definitions are deduplicated. */
export function formatSavedModel(nodes: readonly Tensor[]): {
  text: string;
  names: Map<Tensor, string>;
} {
  const names = new Map<Tensor, string>();
  const namesByDefinition = new Map<string, string>();
  const lines: string[] = [];
  for (const node of nodes) {
    const definition = [
      `op: "${node.op}"`,
      ...node.inputs.map((source) => `input: "${names.get(source)}:${source.output ?? 0}"`),
      ...(node.after ?? []).map((source) => `input: "^${names.get(source)}"`),
      ...Object.entries(node.attributes).map(
        ([key, value]) => `attr { key: "${key}" value { ${formatAttribute(value)} } }`,
      ),
    ].join(' ');
    const identity = node.feed ?? definition;
    if (!namesByDefinition.has(identity)) {
      const name = `${node.op}_${lines.length}`;
      namesByDefinition.set(identity, name);
      lines.push(`node { name: "${name}" ${definition} }`);
    }
    names.set(node, namesByDefinition.get(identity)!);
  }
  const graph = `graph_def { versions { producer: 1882 }\n${lines.join('\n')}\n}`;
  const text = `saved_model_schema_version: 1\nmeta_graphs { meta_info_def { tags: "${TAG}" } ${graph} }\n`;
  return { text, names };
}
