"""Converts corpora to the Arrow schema of `slotflow ingest` with Hugging Face datasets.

Usage: ingest_datasets.py sgd|star|multiwoz DIRECTORY OUT

Each file is read inside a batched `map` on every core. Unlike `from_generator`, `map` passes entire
columns to Arrow instead of encoding each dialog separately.
"""

import csv
import gzip
import io
import json
import os
import re
import sys
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from zipfile import ZipFile

from datasets import Dataset, Features, List, Value, disable_progress_bars

TEXT, NUMBER = Value("string"), Value("int32")
TURN = {
    "speaker": TEXT,
    "text": TEXT,
    "state": List({"domain": TEXT, "slot": TEXT, "values": List(TEXT)}),
    "acts": List({"domain": TEXT, "intent": TEXT, "slot": TEXT, "value": TEXT}),
    "spans": List({"domain": TEXT, "slot": TEXT, "start": NUMBER, "end": NUMBER}),
}
FEATURES = Features({"id": TEXT, "split": TEXT, "turns": List(TURN)})

DONTCARE = dict.fromkeys(["dont care", "don't care", "do n't care", "do not care"], "dontcare")
BY_SLOT = itemgetter("domain", "slot")


def create_turn(speaker, text, state=None, acts=None, spans=None):
    return {"speaker": speaker, "text": text, "state": state, "acts": acts, "spans": spans}


def create_spans(span_tuples):
    return [
        {"domain": domain, "slot": slot, "start": start, "end": end}
        for domain, slot, start, end in dict.fromkeys(span_tuples)
    ]


def read_sgd(path):
    with gzip.open(path) as file:
        dialogs = json.load(file)
    for dialog in dialogs:
        services, turns = {}, []
        for raw_turn in dialog["turns"]:
            acts, spans = [], []
            for frame in raw_turn["frames"]:
                domain = frame["service"]
                if "state" in frame:
                    services[domain] = [
                        {"domain": domain, "slot": slot, "values": values}
                        for slot, values in sorted(frame["state"]["slot_values"].items())
                    ]
                acts += [
                    {"domain": domain, "intent": act["act"], "slot": act["slot"], "value": value}
                    for act in frame["actions"]
                    for value in act["values"] or [""]
                ]
                spans += [
                    (domain, s["slot"], s["start"], s["exclusive_end"]) for s in frame["slots"]
                ]
            speaker, state = raw_turn["speaker"].lower(), None
            if speaker == "user":
                state = [entry for name in sorted(services) for entry in services[name]]
            turns.append(
                create_turn(speaker, raw_turn["utterance"], state, acts, create_spans(spans))
            )
        yield dialog["dialogue_id"], path.parent.name, turns


YES_NO = {"true": "yes", "false": "no", **DONTCARE}
STAR_WORDS = {
    "hotel-parking": YES_NO,
    "hotel-internet": YES_NO,
    "hotel-type": {"true": "hotel", "false": "guest house", **DONTCARE},
}


def read_star(path):
    with ZipFile(path.parent) as archive, archive.open(f"mwz2.1/{path.name}") as file:
        rows = csv.reader(io.TextIOWrapper(file, "utf-8"), delimiter="\t")
        slots = sorted(
            (*name.lower().split("-"), column, STAR_WORDS.get(name, DONTCARE))
            for column, name in enumerate(next(rows))
            if column >= 5 and name
        )
        for name, rounds in groupby(rows, itemgetter(0)):
            turns = []
            for row in rounds:
                state = [
                    {"domain": domain, "slot": slot, "values": values}
                    for domain, slot, column, words in slots
                    if row[column] != "none" and (values := split_alternatives(row[column], words))
                ]
                if row[3].strip():
                    turns.append(create_turn("system", row[3]))
                turns.append(create_turn("user", row[4], state))
            yield name, path.stem, turns


UNSET = {"", "none", "not mentioned"}


def split_alternatives(cell, words, separator="|"):
    parts = map(str.strip, cell.split(separator))
    return [words.get(part, part) for part in parts if part not in UNSET]


ACT_SLOTS = {
    "price": "pricerange",
    "dest": "destination",
    "depart": "departure",
    "leave": "leaveAt",
    "arrive": "arriveBy",
    **{slot: f"book {slot}" for slot in ("people", "stay", "day", "time")},
}
UNTOKENIZED_TEXT = re.compile(r"\w[,.?!](\s|$)|\w'\w\w?\b(?<!n't)")
SEPARATORS = str.maketrans("<>", "||")


def parse_act_slot(domain, name):
    slot = name.lower()
    return slot if domain == "train" and slot in ("day", "time") else ACT_SLOTS.get(slot, slot)


def parse_multiwoz_state(metadata):
    state = [
        {"domain": domain, "slot": prefix + slot, "values": values}
        for domain, parts in metadata.items()
        for prefix, part in (("", "semi"), ("book ", "book"))
        for slot, value in parts[part].items()
        if slot not in ("booked", "ticket")
        and value not in UNSET
        and (values := split_alternatives(value.translate(SEPARATORS), DONTCARE))
    ]
    return sorted(state, key=BY_SLOT)


def parse_multiwoz_acts(table):
    for name, pairs in table.items():
        domain, intent = name.lower().split("-")
        for slot, value in pairs or [("none", "none")]:
            yield {
                "domain": domain,
                "intent": intent,
                "slot": "" if slot == "none" else parse_act_slot(domain, slot),
                "value": "" if value in ("none", "?") else value,
            }


def parse_multiwoz_spans(text, span_info):
    words = [word.span() for word in re.finditer(r"\S+", text)] if span_info else []
    for act, slot, value, first, last in span_info:
        span = (words[first][0], words[last][1]) if 0 <= first <= last < len(words) else None
        if not span or text[slice(*span)].lower() != value.lower():
            anchor = span[0] if span else len(text)
            matches = re.finditer(rf"(?<!\w){re.escape(value.strip())}(?!\w)", text, re.IGNORECASE)
            span = min(
                (match.span() for match in matches if match[0]),
                key=lambda span, anchor=anchor: abs(span[0] - anchor),
                default=None if UNTOKENIZED_TEXT.search(text) else span,
            )
        if span:
            domain = act.split("-")[0].lower()
            yield domain, parse_act_slot(domain, slot), *span


def read_multiwoz(path):
    with ZipFile(path) as archive, archive.open(path.stem) as file:
        dialogs = json.load(file)
    for name, dialog in dialogs.items():
        log = dialog["log"]
        turns = [
            create_turn(
                "system" if index % 2 else "user",
                entry["text"],
                None if index % 2 else parse_multiwoz_state(log[index + 1]["metadata"]),
                list(parse_multiwoz_acts(entry["dialog_act"])),
                create_spans(parse_multiwoz_spans(entry["text"], entry["span_info"])),
            )
            for index, entry in enumerate(log)
        ]
        yield name, "dev" if path.name.startswith("val") else "test", turns


def read_files(batch, read):
    dialogs = [dialog for path in batch["path"] for dialog in read(Path(path))]
    return dict(zip(FEATURES, map(list, zip(*dialogs, strict=True)), strict=True))


if __name__ == "__main__":
    corpus, directory, out = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    read, paths = {
        "sgd": (read_sgd, sorted(directory.glob("*/dialogues_*"))),
        "star": (read_star, [directory / f"mwz2.1.zip/{s}.tsv" for s in ("dev", "test", "train")]),
        "multiwoz": (read_multiwoz, sorted(directory.glob("*.zip"))),
    }[corpus]
    disable_progress_bars()
    out.mkdir()
    Dataset.from_dict({"path": [str(path) for path in paths]}).map(
        read_files,
        fn_kwargs={"read": read},
        batched=True,
        batch_size=1,
        remove_columns="path",
        features=FEATURES,
        num_proc=min(len(paths), len(os.sched_getaffinity(0))),
        cache_file_name=str(out / "dialogs.arrow"),
    )
