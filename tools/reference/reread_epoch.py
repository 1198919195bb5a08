"""Times an epoch of a tracker that re-encodes the history each round. Usage: reread_epoch.py DIRECTORY

The encoder has our recipe's layers, dropout and frozen weights. Each slot attends once to its
states, and classifies over the values in train. Rounds are batched by length.
"""

import json
import random
import sys

import torch
from bert_step import time_steps
from encoder_job import Job, get_layer_sizes
from torch import nn
from transformers import BertModel

BATCH_ROUNDS = 16


class Tracker(nn.Module):
    def __init__(self, job):
        super().__init__()
        self.encoder = BertModel.from_pretrained(
            job.backbone["model"],
            add_pooling_layer=False,
            num_hidden_layers=job.backbone["sizes"]["layers"],
            hidden_dropout_prob=job.model["dropout"],
            attention_probs_dropout_prob=0,
        )
        tuning = job.model["tuning"]
        self.encoder.embeddings.requires_grad_(not tuning["frozenEmbeddings"])
        self.encoder.encoder.layer[: tuning["frozenLayers"]].requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.queries = nn.Parameter(0.02 * torch.randn(len(job.slots), width))
        self.heads = nn.ModuleList(nn.Linear(width, 1 + len(slot["values"])) for slot in job.slots)

    def forward(self, batch):
        tokens, mask, gold = batch
        states = self.encoder(tokens, attention_mask=mask).last_hidden_state
        scores = (self.queries @ states.mT).masked_fill(~mask[:, None], -torch.inf)
        pooled = (scores.softmax(-1) @ states).unbind(1)
        return sum(
            nn.functional.cross_entropy(head(rows), expected)
            for head, rows, expected in zip(self.heads, pooled, gold.T, strict=True)
        )


def list_rounds(job):
    """Yields each round's dialog id, history token ids and class per slot (0 for unset)."""
    classes = {
        (slot["domain"], slot["slot"]): {
            value: 1 + i for i, (value, _) in enumerate(slot["values"])
        }
        for slot in job.slots
    }
    for dialog in job.dialogs:
        for index, turn in enumerate(dialog["turns"]):
            if turn["speaker"] == "user":
                state = {
                    (entry["domain"], entry["slot"]): entry["values"][0] for entry in turn["state"]
                }
                gold = [indices.get(state.get(slot), 0) for slot, indices in classes.items()]
                yield dialog["id"], job.encode_history(dialog["turns"][: index + 1]), gold


def create_batch(rounds):
    _, histories, gold = zip(*rounds, strict=True)
    tokens = nn.utils.rnn.pad_sequence([torch.tensor(ids) for ids in histories], batch_first=True)
    return tokens, tokens != 0, torch.tensor(gold)


if __name__ == "__main__":
    job = Job(sys.argv[1])
    rounds = sorted(list_rounds(job), key=lambda entry: len(entry[1]))
    starts = range(0, len(rounds), BATCH_ROUNDS)
    batches = [create_batch(rounds[start : start + BATCH_ROUNDS]) for start in starts]
    random.Random(1).shuffle(batches)
    model = Tracker(job).train()
    _, seconds = time_steps(model, model, batches, 1e-5, job.settings)
    trained = [
        param for param in model.encoder.parameters() if param.requires_grad and param.ndim == 2
    ]
    answer = {
        "dialogs": sorted({dialog for dialog, _, _ in rounds}),
        "rounds": len(rounds),
        **get_layer_sizes(model.encoder.config.to_dict()),
        "trainedMatrixEntries": sum(param.numel() for param in trained),
    }
    print(json.dumps({"seconds": seconds, "answer": answer}))
