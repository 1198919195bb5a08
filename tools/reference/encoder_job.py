"""Loads the job directory that accurate-job.ts writes, for peers that re-encode history."""

import json
from pathlib import Path

from tokenizers import Tokenizer


class Job:
    def __init__(self, directory):
        def read_json(name):
            return json.loads((Path(directory) / name).read_text())

        job = read_json("job.json")
        self.dialogs, self.settings = job["dialogs"], job["settings"]
        self.model = read_json("config.json")["model"]
        self.slots = read_json("ontology.json")["slots"]
        self.backbone = read_json("tokenizer.json")["backbone"]
        self.tokenizer = Tokenizer.from_pretrained(self.backbone["model"])
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(self.backbone["sizes"]["positions"], direction="left")

    def encode_history(self, turns):
        """Returns the token ids of `turns`, left-truncated to the encoder's maximum length."""
        return self.tokenizer.encode(" [SEP] ".join(turn["text"] for turn in turns)).ids


def get_layer_sizes(config):
    return {
        "width": config["hidden_size"],
        "heads": config["num_attention_heads"],
        "feedForward": config["intermediate_size"],
        "layers": config["num_hidden_layers"],
    }
