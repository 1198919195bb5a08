"""EDC in the paper's layout, on Hugging Face Transformers: the parity reference and timing peer.

Each decoder sequence is a batch row, padded to the longest, with its own view of the encoder's
states. Usage: edc_paper.py parity|training|prediction DIRECTORY, where DIRECTORY holds job.json and
ours.safetensors as tools/benchmarks/src/edc-peer.ts writes them. Prints one JSON object.
"""

import json
import resource
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoTokenizer, BartModel

PAD = 1
NODES_PER_BATCH = 60


def load_model(job, tensors):
    model = BartModel.from_pretrained(job["model"], attn_implementation="sdpa")
    added = tensors["added"]
    model.resize_token_embeddings(model.config.vocab_size + len(added), mean_resizing=False)
    model.shared.weight.data[-len(added) :] = added
    return model


def encode(model, sample):
    ends = torch.tensor(sample["prefixEnds"])
    visible = torch.arange(len(ends))[None] < ends[:, None]
    tokens = torch.tensor([sample["tokens"]])
    return model.encoder(tokens, attention_mask=visible[None, None]).last_hidden_state


def build_cross_inputs(states, rows):
    ends = torch.tensor([row["prefixEnd"] for row in rows])
    return {
        "encoder_hidden_states": states.expand(len(rows), -1, -1),
        "encoder_attention_mask": (torch.arange(states.shape[1])[None] < ends[:, None]).long(),
    }


def compute_scored_logits(model, sample):
    """Returns the logits at the scored positions, and the target tokens."""
    rows = sample["rows"]
    width = -(-max(len(row["tokens"]) for row in rows) // 8) * 8
    tokens = torch.full((len(rows), width), PAD)
    scored = torch.zeros_like(tokens, dtype=torch.bool)
    for index, row in enumerate(rows):
        tokens[index, : len(row["tokens"])] = torch.tensor(row["tokens"])
        scored[index, row["prompt"] - 1 : len(row["tokens"]) - 1] = True
    inputs = build_cross_inputs(encode(model, sample), rows)
    hidden = model.decoder(tokens, use_cache=False, **inputs).last_hidden_state
    return hidden[scored] @ model.shared.weight.T, tokens.roll(-1, 1)[scored]


def check_parity(job, tensors):
    model = load_model(job, tensors).eval()
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    texts = [" " + text for text, _ in job["texts"]]
    ids = tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
    with torch.no_grad():
        logits = torch.cat([compute_scored_logits(model, sample)[0] for sample in job["samples"]])
    return {
        "texts": len(texts),
        "mismatchedTextCount": sum(
            peer_ids != our_ids for peer_ids, (_, our_ids) in zip(ids, job["texts"], strict=True)
        ),
        "logits": logits.numel(),
        "maxAbsoluteError": (logits - tensors["logits"]).abs().max().item(),
    }


def generate(model, states, rows):
    """Greedy decoding with a cache, for as many steps as the longest gold answer has tokens."""
    inputs = build_cross_inputs(states, rows)
    tokens, cache = torch.tensor([row["tokens"][: row["prompt"]] for row in rows]), None
    for _ in range(max(len(row["tokens"]) - row["prompt"] for row in rows)):
        output = model.decoder(tokens, past_key_values=cache, use_cache=True, **inputs)
        cache = output.past_key_values
        tokens = (output.last_hidden_state[:, -1] @ model.shared.weight.T).argmax(-1, keepdim=True)


def predict(model, sample):
    states = encode(model, sample)
    # Prompts are batched by length to avoid padding.
    groups = {}
    for row in sample["rows"]:
        if row["task"] == "state":
            groups.setdefault((row["depth"], row["prompt"]), []).append(row)
    for rows in groups.values():
        for start in range(0, len(rows), NODES_PER_BATCH):
            generate(model, states, rows[start : start + NODES_PER_BATCH])


def time_samples(run_task, samples):
    """Times `run_task` on all samples, in seconds, after one warm-up sample."""
    run_task(samples[0])
    started = time.perf_counter()
    for sample in samples:
        run_task(sample)
    return {
        "seconds": time.perf_counter() - started,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def time_training(job, tensors):
    model = load_model(job, tensors).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-5, weight_decay=0.01, fused=True)

    def run_step(sample):
        torch.nn.functional.cross_entropy(*compute_scored_logits(model, sample)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()

    return time_samples(run_step, job["samples"])


def time_prediction(job, tensors):
    model = load_model(job, tensors).eval()
    with torch.inference_mode():
        return time_samples(lambda sample: predict(model, sample), job["samples"])


if __name__ == "__main__":
    directory = Path(sys.argv[2])
    run_task = {"parity": check_parity, "training": time_training, "prediction": time_prediction}[
        sys.argv[1]
    ]
    print(
        json.dumps(
            run_task(
                json.loads((directory / "job.json").read_text()),
                load_file(directory / "ours.safetensors"),
            )
        )
    )
