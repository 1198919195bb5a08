"""Strict JGA as a plain Python script: an independent check and a timing baseline.

Usage: python3 protocols_plain.py GOLD PREDICTIONS
Both are MultiWOZ files in the shape {id: [round, ...]}, gzipped or not.
"""

import gzip
import json
import re
import sys
import unicodedata

# (domain, slot) -> the unnormalized value.
State = dict[tuple[str, str], str]

SHORT_NAMES = {"leave": "leaveat", "arrive": "arriveby"}


def read_json(path: str):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        return json.load(file)


def read_states(path: str) -> dict[str, list[State]]:
    def flatten(tree: dict) -> State:
        return {
            (domain, SHORT_NAMES.get(slot, slot.lower())): value
            for domain, slots in tree.items()
            for slot, value in slots.items()
        }

    return {
        name: [flatten(entry.get("state", entry)) for entry in rounds]
        for name, rounds in read_json(path).items()
    }


def normalize(value: str) -> str:
    return " ".join(unicodedata.normalize("NFC", value).lower().split())


def split_alternatives(value: str) -> set[str]:
    return {normalize(part) for part in re.split("[|>]", value)}


def pair_rounds(gold_path: str, predictions_path: str) -> list[tuple[State, State | None]]:
    predictions = read_states(predictions_path)
    pairs = []
    for name, states in read_states(gold_path).items():
        predicted = predictions.get(name, [])
        pairs += [
            (state, predicted[i] if i < len(predicted) else None) for i, state in enumerate(states)
        ]
    return pairs


def is_correct(gold: State, predicted: State | None) -> bool:
    if predicted is None or gold.keys() != predicted.keys():
        return False
    return all(
        split_alternatives(predicted[slot]) <= split_alternatives(gold[slot]) for slot in gold
    )


if __name__ == "__main__":
    rounds = pair_rounds(*sys.argv[1:3])
    print(sum(is_correct(*pair) for pair in rounds), "of", len(rounds))
