"""Prints the epoch time and workload size of edc_paper.py. Usage: edc_epoch.py DIRECTORY"""

import json
import sys
from pathlib import Path

from edc_paper import time_training
from safetensors.torch import load_file
from transformers import BartConfig

if __name__ == "__main__":
    directory = Path(sys.argv[1])
    job = json.loads((directory / "job.json").read_text())
    config = BartConfig.from_pretrained(job["model"])
    answer = {
        "queries": sum(len({row["query"] for row in sample["rows"]}) for sample in job["samples"]),
        "width": config.d_model,
        "heads": config.encoder_attention_heads,
        "feedForward": config.encoder_ffn_dim,
        "encoderLayers": config.encoder_layers,
        "decoderLayers": config.decoder_layers,
    }
    seconds = time_training(job, load_file(directory / "ours.safetensors"))["seconds"]
    print(json.dumps({"seconds": seconds, "answer": answer}))
