"""Prints Transformers' token ids and hidden states as JSON. Usage: bert_states.py MODEL TEXT..."""

import json
import sys

import torch
from transformers import AutoModel, AutoTokenizer

name, *texts = sys.argv[1:]
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
ids = tokenizer(texts)["input_ids"]
with torch.no_grad():
    runs = [model(torch.tensor([row]), output_hidden_states=True).hidden_states for row in ids]
states = [torch.cat(layer, 1).flatten().tolist() for layer in zip(*runs, strict=True)]
json.dump({"ids": ids, "states": states}, sys.stdout)
