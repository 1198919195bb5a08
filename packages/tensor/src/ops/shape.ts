/** Shape and indexing ops. */
import {
  ANY,
  attachGradient,
  getTypeAttribute,
  native,
  scalar,
  type Shape,
  type Tensor,
  vector,
} from '../tensor.js';

/** A dimension size: a static number, or a dynamic int32 scalar from `size`. */
export type Size = number | Tensor;

const INT32 = { type: 'int32' } as const;

export function getStaticShape(sizes: readonly Size[]): Shape {
  return sizes.map((dimension) => (typeof dimension === 'number' ? dimension : ANY));
}

/** Converts `sizes` to the int32 shape vector that ops require. */
export function toSizeVector(sizes: readonly Size[]): Tensor {
  if (sizes.every((dimension) => typeof dimension === 'number')) return vector(sizes);
  return native('Pack', sizes.map(toSizeScalar), {
    shape: [sizes.length],
    attributes: { T: INT32, N: sizes.length },
  });
}

export function toSizeScalar(dimension: Size): Tensor {
  return typeof dimension === 'number' ? scalar(dimension, 'int32') : dimension;
}

/** Returns the size of `axis`; a negative `axis` counts from the end. */
export function size(x: Tensor, axis: number): Size {
  if (x.shape.at(axis) !== ANY) return x.shape.at(axis)!;
  const shape = native('Shape', [x], { dtype: 'int32', shape: [x.shape.length] });
  const axisIndex = axis < 0 ? x.shape.length + axis : axis;
  // Shapes and StridedSlice both use host memory, whereas a gather would copy each size to the GPU
  // and back.
  return native(
    'StridedSlice',
    [shape, vector([axisIndex]), vector([axisIndex + 1]), vector([1])],
    {
      shape: [],
      attributes: { T: INT32, Index: INT32, shrink_axis_mask: 1 },
    },
  );
}

export function sizes(x: Tensor): Size[] {
  return x.shape.map((_, axis) => size(x, axis));
}

/** Returns the int32 vector `[0, 1, ..., count - 1]`. */
export function range(count: Size): Tensor {
  const bounds = [0, count, 1].map(toSizeScalar);
  return native('Range', bounds, { shape: getStaticShape([count]), attributes: { Tidx: INT32 } });
}

/** Creates a float32 tensor filled with a constant. */
export function fill(targetShape: readonly Size[], value: number): Tensor {
  return native('Fill', [toSizeVector(targetShape), scalar(value)], {
    dtype: 'float32',
    shape: getStaticShape(targetShape),
    attributes: { T: { type: 'float32' } },
  });
}

/** One dimension of `targetShape` may be ANY, and is then inferred. */
export function reshape(x: Tensor, targetShape: readonly Size[]): Tensor {
  const target = toSizeVector(targetShape);
  return attachGradient(native('Reshape', [x, target], { shape: getStaticShape(targetShape) }), {
    operands: [x, target],
    computeGradient: (dy) => reshape(dy, sizes(x)),
    runEager: (tf, value, shape) => tf.reshape(value, shape.arraySync() as number[]),
  });
}

/** Inserts an axis of size 1 before `axis`, for broadcasting. */
export function expand(x: Tensor, axis: number): Tensor {
  return reshape(x, sizes(x).toSpliced(axis, 0, 1));
}

export function transpose(x: Tensor, order: readonly number[]): Tensor {
  const shape = order.map((axis) => x.shape[axis]!);
  return attachGradient(native('Transpose', [x, vector(order)], { shape }), {
    operands: [x],
    computeGradient: (dy) =>
      transpose(
        dy,
        order.map((_, axis) => order.indexOf(axis)),
      ),
    runEager: (tf, value) => tf.transpose(value, [...order]),
  });
}

export function cast(x: Tensor, dtype: 'float32' | 'int32'): Tensor {
  return native('Cast', [x], {
    dtype,
    attributes: { SrcT: getTypeAttribute(x), DstT: { type: dtype } },
  });
}

/**
 * Returns the rows of `table` at `indices`, with shape `[...indices.shape,
 * ...table.shape.slice(1)]`.
 */
export function gather(table: Tensor, indices: Tensor): Tensor {
  const result = native('GatherV2', [table, indices, scalar(0, 'int32')], {
    shape: [...indices.shape, ...table.shape.slice(1)],
    attributes: { Tparams: getTypeAttribute(table), Tindices: INT32, Taxis: INT32 },
  });
  return attachGradient(result, {
    operands: [table, indices],
    computeGradient: (dy) => segmentSum(dy, indices, size(table, 0)),
    runEager: (tf, rows, rowIndices) =>
      tf.gather(rows, rowIndices.flatten()).reshape([...rowIndices.shape, ...rows.shape.slice(1)]),
  });
}

/** Adds row `i` of `x` to row `segments[i]` of the result, which has `count` rows. */
export function segmentSum(x: Tensor, segments: Tensor, count: Size): Tensor {
  const segmentCount = toSizeScalar(count);
  const result = native('UnsortedSegmentSum', [x, segments, segmentCount], {
    shape: [...getStaticShape([count]), ...x.shape.slice(segments.shape.length)],
    attributes: { T: getTypeAttribute(x), Tindices: INT32 },
  });
  return attachGradient(result, {
    operands: [x, segments, segmentCount],
    computeGradient: (dy) => gather(dy, segments),
    runEager: (tf, rows, ids, n) =>
      tf.unsortedSegmentSum(
        rows.reshape([ids.size, ...rows.shape.slice(ids.rank)]),
        ids.flatten(),
        n.arraySync() as number,
      ),
  });
}

export function concat(parts: readonly Tensor[], axis: number): Tensor {
  if (parts.length === 1) return parts[0]!;
  const lengths = parts.map((part) => part.shape[axis]!);
  const totalLength = lengths.includes(ANY) ? ANY : lengths.reduce((a, b) => a + b);
  const axisScalar = scalar(axis, 'int32');
  const result = native('ConcatV2', [...parts, axisScalar], {
    shape: parts[0]!.shape.with(axis, totalLength),
    attributes: { T: getTypeAttribute(parts[0]!), N: parts.length },
  });
  return attachGradient(result, {
    operands: parts,
    computeGradient(dy, index) {
      const start = parts
        .slice(0, index)
        .reduce(
          (sum, part) => native('AddV2', [sum, toSizeScalar(size(part, axis))]),
          toSizeScalar(0),
        );
      const begin = toSizeVector(dy.shape.map((_, i) => (i === axis ? start : 0)));
      return native('Slice', [dy, begin, toSizeVector(sizes(parts[index]!))], {
        shape: parts[index]!.shape,
        attributes: { T: getTypeAttribute(dy), Index: INT32 },
      });
    },
    runEager: (tf, ...values) => tf.concat(values, axis),
  });
}
