"""Packs an epoch of onepass batches with `datasets.map`, a fast tokenizer and a trie matcher.

Usage: pack_datasets.py DIRECTORY, which contains dialogs.arrow, ontology.json and packing.json.
Prints the seconds that the epoch took, and a digest of each tensor. Every dialog must be English,
fully labelled, and short enough for one window.
"""

import hashlib
import json
import os
import re
import sys
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from datasets import Dataset, Features, List, Value, disable_progress_bars
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

DIRECTORY = Path(sys.argv[1])
ONTOLOGY = json.loads((DIRECTORY / "ontology.json").read_text())
PACKING = json.loads((DIRECTORY / "packing.json").read_text())
SLOTS, TYPES = ONTOLOGY["slots"], {name: i for i, name in enumerate(ONTOLOGY["types"])}

BOOLEAN_OR_DONTCARE = {"dontcare", "yes", "no", "true", "false"}
KEEP, NONE, FIRST_LISTED = 0, 1, 2
POOL, MAX_QUERIES = 256, 16_384
INTS = [
    "token",
    "form",
    "speaker",
    "mention",
    "window",
    "utterance",
    "before",
    "after",
    "turn",
    "roundToken",
    "prefixEnd",
    "gram",
    "gramForm",
    "choiceQuery",
    "choiceColumn",
    "choiceTarget",
    "spanChoice",
    "spanPosition",
    "spanLength",
    "spanRoom",
]
FEATURES = Features(
    {name: List(Value("int32")) for name in INTS}
    | {name: List(Value("float32")) for name in ("formScale", "marks")}
)

IDS = {"[UNK]": 0} | {word: 3 + i for i, word in enumerate(PACKING["vocabulary"])}
TOKENIZER = Tokenizer(models.WordLevel(IDS, "[UNK]"))
TOKENIZER.normalizer = normalizers.Lowercase()
TOKENIZER.pre_tokenizer = pre_tokenizers.Split(
    Regex(r"\p{L}+|\p{N}+(?:[:.]\p{N}+)*|\S"), "removed", invert=True
)


@cache
def normalize(value):
    return " ".join(value.lower().split())


@cache
def split_words(value):
    return tuple(word for word, _ in TOKENIZER.pre_tokenizer.pre_tokenize_str(value))


@cache
def encode_spelling(word):
    bracketed, rows = f"<{word[:48]}>", []
    for start in range(max(1, len(bracketed) - 3)):
        code = 0x811C9DC5
        for letter in bracketed[start : start + 4]:
            code = ((code ^ ord(letter)) * 0x01000193) & 0xFFFFFFFF
        rows.append((code >> 8) % 8192)
    return rows


def build_matcher():
    counts = Counter()
    for slot in SLOTS:
        keywords = [slot["slot"].replace("_", " ")] if slot["type"] == "bool" else []
        keywords += ["wifi"] * (keywords == ["internet"])
        for value, dialogs in slot["values"]:
            for phrase in keywords if normalize(value) in BOOLEAN_OR_DONTCARE else [value]:
                counts[normalize(phrase), slot["type"]] += dialogs
    trie, stems = {}, {}
    for value, kind in sorted(counts, key=lambda key: (-counts[key], key[0] + '"', key[1])):
        node = trie
        for word in split_words(value):
            node = node.setdefault(word, {})
        node.setdefault(None, (value, TYPES[kind]))
        if len(value) >= 4 and len(split_words(value)) == 1 and not any(map(str.isdigit, value)):
            stems.setdefault(value[: max(4, len(value) - 2)], (value, TYPES[kind]))
    return trie, stems


TRIE, STEMS = build_matcher()
SLOT_INDEX = {(slot["domain"], slot["slot"]): i for i, slot in enumerate(SLOTS)}
CLOSED = [set() if slot["open"] else {normalize(v) for v, _ in slot["values"]} for slot in SLOTS]
LISTED = [{normalize(v): FIRST_LISTED + i for i, v in enumerate(vs)} for vs in PACKING["listed"]]
SOURCES = [
    [(source, FIRST_LISTED + len(listed) + i) for i, source in enumerate(sources)]
    for listed, sources in zip(PACKING["listed"], PACKING["sources"], strict=True)
]
FIRST_SPAN = FIRST_LISTED + max(
    1,
    *(
        len(listed) + len(sources)
        for listed, sources in zip(PACKING["listed"], SOURCES, strict=True)
    ),
)
KNOWN = [[normalize(value) for value, _ in slot["values"]] for slot in SLOTS]


@cache
def get_letters(text):
    return "" if re.search(r"\d", text) else re.sub(r"[\W_]", "", text)


def list_abbreviations(text):
    letters = get_letters(text)
    if not 5 <= len(letters) <= 64:
        return [letters] if letters else []
    return [letters, *(letters[:i] + letters[i + 1 :] for i in range(1, len(letters)))]


@cache
def get_ranks(slot):
    ranked = reversed(list(enumerate(KNOWN[slot])))
    return {
        form: rank
        for rank, v in ranked
        if v not in BOOLEAN_OR_DONTCARE
        for form in list_abbreviations(v)
    }


@cache
def correct_spelling(slot, text):
    if not PACKING["respelt"][slot] or text in KNOWN[slot]:
        return text
    ranks = get_ranks(slot)
    matching_ranks = [ranks[form] for form in list_abbreviations(text) if form in ranks]
    return KNOWN[slot][min(matching_ranks)] if matching_ranks else text


@cache
def find_by_stem(word):
    return next((STEMS[word[:n]] for n in range(len(word), 3, -1) if word[:n] in STEMS), None)


def find_mentions(words):
    """Maps (first, last) to (value, type), preferring the longest match, then stem matches."""
    matches = []
    for first, word in enumerate(words):
        node, last = TRIE.get(word), first
        while node:
            if None in node:
                matches.append((first - last, first, last, node[None]))
            last += 1
            node = node.get(words[last]) if last < len(words) else None
    mentions, covered = {}, set()
    for _, first, last, typed_value in sorted(matches):
        if covered.isdisjoint(range(first, last + 1)):
            covered.update(range(first, last + 1))
            mentions[first, last] = typed_value
    for index, word in enumerate(words):
        if index not in covered and (typed_value := find_by_stem(word)):
            mentions[index, index] = typed_value
    return mentions


def label_turns(turns, encodings):
    """Labels the utterances up to the last round, and prepends a speaker token to each."""
    for turn, encoding in zip(turns, encodings, strict=False):
        text = turn["text"].lower()
        turn["offsets"] = [(0, 0), *encoding.offsets]
        turn["ids"] = [1 if turn["speaker"] == "user" else 2, *encoding.ids]
        turn["words"] = [text[start:end] for start, end in turn["offsets"]]
        turn["mentions"] = find_mentions(turn["words"])
    while turns[-1]["speaker"] != "user":
        turns.pop()
    return turns


def add_inputs(out, forms, window, turns):
    base, seen, marks = len(out["token"]), set(), [0.0] * len(TYPES)
    for index, turn in enumerate(turns):
        start, size = len(out["token"]), len(turn["ids"])
        tags = [0] * size
        for (first, last), (value, kind) in turn["mentions"].items():
            tags[first : last + 1] = [1 + 2 * kind] + [2 + 2 * kind] * (last - first)
            if (value, kind) not in seen:
                seen.add((value, kind))
                marks[kind] = 1.0
        out["token"] += turn["ids"]
        out["form"] += [forms.setdefault(word, len(forms)) for word in turn["words"]]
        out["speaker"] += [turn["ids"][0] - 1] * size
        out["mention"] += tags
        out["window"] += [window] * size
        out["utterance"] += [index] * size
        out["before"] += [start + size - 1, *range(start, start + size - 1)]
        out["after"] += [*range(start + 1, start + size), start]
        out["turn"] += [len(out["roundToken"])] * size
        out["prefixEnd"] += [start - base + size] * size
        if turn["speaker"] == "user":
            out["roundToken"].append(start)
            out["marks"] += marks
            marks = [0.0] * len(TYPES)


def find_exact_spans(turn, value):
    words, expected, locations = turn["words"], list(split_words(value)), []
    if expected[0] in words:
        locations = [
            (index, index + len(expected) - 1)
            for index, word in enumerate(words)
            if word == expected[0] and words[index : index + len(expected)] == expected
        ]
    mentioned = (p for p, (v, _) in turn["mentions"].items() if v == value and p not in locations)
    return locations + sorted(mentioned)


def find_similar_spans(turn, value):
    words, expected = turn["words"], get_letters(value)
    for first, word in enumerate(words if expected else ()):
        letters = 0
        for last in range(first, len(words) if word[:1] == expected[0] else 0):
            size = len(get_letters(words[last]))
            if (letters := letters + size) > len(expected) + 1:
                break
            if size and letters >= len(expected) - 1:
                yield first, last


def find_spans(turns, slot, value, find_locations):
    """Yields (utterance, position, length, max_length) for each span that decodes to `value`."""
    offset = 0
    for index, turn in enumerate(turns):
        for first, last in find_locations(turn, value):
            decoded = turn["mentions"].get((first, last), [None])[0]
            if decoded not in CLOSED[slot]:
                text = turn["text"][turn["offsets"][first][0] : turn["offsets"][last][1]]
                decoded = correct_spelling(slot, normalize(text))
            max_length = min(PACKING["spanTokens"], len(turn["words"]) - first)
            if decoded == value and last - first < max_length:
                yield index, offset + first, last - first + 1, max_length
        offset += len(turn["words"])


def add_targets(out, first_round, turns):
    before, query, spans = {}, first_round * len(SLOTS), {}
    target = out["choiceTarget"][-1] + 1 if out["choiceTarget"] else 0
    for index, turn in enumerate(turns):
        if turn["speaker"] != "user":
            continue
        state = {
            SLOT_INDEX[entry["domain"], entry["slot"]]: dict.fromkeys(
                map(normalize, entry["values"])
            )
            for entry in turn["state"]
        }
        for slot in range(len(SLOTS)):
            gold, previous = state.get(slot), before.get(slot)
            if not gold:
                columns = [NONE] if previous else [NONE, KEEP]
            else:
                is_unchanged = previous and gold.keys() & previous.keys()
                copy_columns = (
                    c for other, c in SOURCES[slot] if gold.keys() & before.get(other, ())
                )
                columns = [KEEP] if is_unchanged else list(copy_columns)
                for value in gold:
                    if value in LISTED[slot]:
                        columns.append(LISTED[slot][value])
                    if value in BOOLEAN_OR_DONTCARE:
                        continue
                    if (slot, value) not in spans:
                        spans[slot, value] = list(find_spans(turns, slot, value, find_exact_spans))
                    matches = [span for span in spans[slot, value] if span[0] <= index]
                    if not matches and not is_unchanged:
                        matches = find_spans(turns[: index + 1], slot, value, find_similar_spans)
                    for _, position, length, max_length in matches:
                        out["spanChoice"].append(len(out["choiceColumn"]) + len(columns))
                        out["spanPosition"].append(position)
                        out["spanLength"].append(length)
                        out["spanRoom"].append(max_length)
                        columns.append(FIRST_SPAN + position)
            out["choiceQuery"] += [query + slot] * len(columns)
            out["choiceColumn"] += columns
            out["choiceTarget"] += [target] * len(columns)
            target += bool(columns)
        before, query = state, query + len(SLOTS)


def pack_batch(dialogs):
    out, forms = defaultdict(list), {}
    for window, turns in enumerate(dialogs):
        add_targets(out, len(out["roundToken"]), turns)
        add_inputs(out, forms, window, turns)
    for form, rows in enumerate(map(encode_spelling, forms)):
        out["gram"] += rows
        out["gramForm"] += [form] * len(rows)
        out["formScale"].append(1 / len(rows))
    return out


def get_length(turns):
    return sum(len(turn["ids"]) for turn in turns)


def pack_pool(pool):
    texts = [turn["text"] for turns in pool["turns"] for turn in turns]
    encodings = iter(TOKENIZER.encode_batch(texts))
    groups, max_queries = [[]], 0
    for turns in sorted((label_turns(turns, encodings) for turns in pool["turns"]), key=get_length):
        queries = len(SLOTS) * sum(turn["speaker"] == "user" for turn in turns)
        max_queries, count = max(max_queries, queries), len(groups[-1]) + 1
        if count > 1 and (
            count * get_length(turns) > PACKING["batchTokens"] or count * max_queries > MAX_QUERIES
        ):
            groups.append([])
            max_queries = queries
        groups[-1].append(turns)
    batches = [pack_batch(group) for group in groups]
    return {name: [batch[name] for batch in batches] for name in FEATURES}


def pack_epoch(dialogs, processes):
    return dialogs.map(
        pack_pool,
        batched=True,
        batch_size=POOL,
        remove_columns=dialogs.column_names,
        features=FEATURES,
        num_proc=processes,
        new_fingerprint="epoch",
    )


if __name__ == "__main__":
    disable_progress_bars()
    # There is one process per core, so tokenizer threads would only add contention.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    dialogs = Dataset(pa.ipc.open_file(DIRECTORY / "dialogs.arrow").read_all())
    pack_epoch(dialogs.select(range(POOL)), None)
    # A power of two, so that each process gets complete pools.
    processes = min(16, 1 << len(os.sched_getaffinity(0)).bit_length() - 1)
    started = time.perf_counter()
    packs = pack_epoch(dialogs, processes)
    seconds = time.perf_counter() - started
    answer = {
        name: hashlib.sha256(np.array(packs.data[name].combine_chunks().flatten())).hexdigest()
        for name in FEATURES
    }
    print(json.dumps({"seconds": seconds, "answer": answer}))
