"""Prints each op's GPU placement: `device`, `host` memory, or `none` if it has no kernel.

Usage: gpu_kernels.py FILE, which contains a JSON list of [op, {attribute: type}]. It needs PyPI's
`tensorflow`, since the registry of `tensorflow-cpu` has no GPU kernels.
"""

import json
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import kernels, op_def_registry


def get_placement(op, dtypes):
    definition = op_def_registry.get(op)
    types = {attr.name: attr.default_value.type for attr in definition.attr if attr.type == "type"}
    types |= {name: tf.as_dtype(dtype).as_datatype_enum for name, dtype in dtypes.items()}
    matching = [
        kernel
        for kernel in kernels.get_registered_kernels_for_op(op).kernel
        if not kernel.label
        and all(types[rule.name] in rule.allowed_values.list.type for rule in kernel.constraint)
    ]
    # A DEFAULT kernel is the fallback for a device with no specific kernel.
    usable = [
        kernel for kind in ("GPU", "DEFAULT") for kernel in matching if kernel.device_type == kind
    ]
    if not usable:
        return "none"
    # A variable's handle is always on the host, and does not indicate where its data is.
    results = definition.output_arg or definition.input_arg
    data_args = [arg.name for arg in results if arg.type != tf.resource.as_datatype_enum]
    return "host" if set(data_args) & set(usable[0].host_memory_arg) else "device"


if not tf.test.is_built_with_cuda():
    sys.exit("This TensorFlow has no GPU kernels to look up. Install `tensorflow` from PyPI.")
print(json.dumps([get_placement(*entry) for entry in json.loads(Path(sys.argv[1]).read_text())]))
