"""Times training steps of Transformers' BERT on one batch, with every weight trained and no dropout.

Each token's last hidden state is read as logits, whose class is the token's id modulo the width.
Usage: bert_step.py JOB_FILE, as tools/benchmarks/src/rows/step.ts writes it.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import BertModel


def create_optimizer(parameters, learning_rate, adam):
    """Creates AdamW, with no weight decay on biases and norms."""
    groups = [
        {"params": [param for param in parameters if param.ndim > 1]},
        {"params": [param for param in parameters if param.ndim == 1], "weight_decay": 0},
    ]
    betas = adam["beta1"], adam["beta2"]
    return torch.optim.AdamW(
        groups, learning_rate, betas, adam["epsilon"], adam["weightDecay"], fused=True
    )


def time_steps(model, compute_loss, batches, learning_rate, adam):
    """Runs the first batch twice. The warm-up run provides a loss and is not timed."""
    parameters = [param for param in model.parameters() if param.requires_grad]
    optimizer = create_optimizer(parameters, learning_rate, adam)

    def run_step(batch):
        loss = compute_loss(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, adam["clipNorm"])
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    losses = [run_step(batches[0])]
    started = time.perf_counter()
    losses += map(run_step, batches)
    return losses, time.perf_counter() - started


if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_text())
    model = BertModel.from_pretrained(
        job["model"], add_pooling_layer=False, hidden_dropout_prob=0, attention_probs_dropout_prob=0
    ).train()

    def compute_loss(tokens):
        states = model(tokens).last_hidden_state.flatten(0, 1)
        return torch.nn.functional.cross_entropy(states, tokens.flatten() % states.shape[1])

    batches = [torch.tensor(job["tokens"])] * job["steps"]
    losses, seconds = time_steps(model, compute_loss, batches, job["learningRate"], job["adam"])
    print(json.dumps({"seconds": seconds / job["steps"], "answer": losses}))
