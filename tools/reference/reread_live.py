"""Prints the median time to tokenise and encode a dialog's history in ONNX Runtime, in fp32.

No slot head is run, which favours this side. Usage: reread_live.py DIRECTORY
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
from encoder_job import Job, get_layer_sizes
from huggingface_hub import hf_hub_download

job = Job(sys.argv[1])
export = f"Xenova/{job.backbone['model'].split('/')[-1]}"
config = json.loads(Path(hf_hub_download(export, "config.json")).read_text())
session = onnxruntime.InferenceSession(
    hf_hub_download(export, "onnx/model.onnx"), providers=["CPUExecutionProvider"]
)


def measure_latency(turns):
    started = time.perf_counter()
    ids = np.array([job.encode_history(turns)])
    mask, types = np.ones_like(ids), np.zeros_like(ids)
    session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": types})
    return time.perf_counter() - started


# Warm up on the longest dialog, so that the session's memory pool is fully allocated.
measure_latency(
    max(
        (dialog["turns"] for dialog in job.dialogs),
        key=lambda turns: len(job.encode_history(turns)),
    )
)
median = statistics.median(measure_latency(dialog["turns"]) for dialog in job.dialogs)
rounds = {
    dialog["id"]: sum(turn["speaker"] == "user" for turn in dialog["turns"])
    for dialog in job.dialogs
}
print(json.dumps({"seconds": median, "answer": {"rounds": rounds, **get_layer_sizes(config)}}))
