"""Runs public scorers beside @slotflow/evaluate on the same files, and exits 1 if they differ.

The scorers are not part of Slotflow: install them and pass their paths. See docs/protocols.md.
"""

import argparse
import ast
import difflib
import json
import random
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import Mock

from protocols_plain import is_correct, normalize, pair_rounds, read_json

# (description, reference score, Slotflow score)
Result = tuple[str, float, float]

SCORE = """
import { readFileSync } from 'node:fs';
import { dialogSchema, dialogTable } from '@slotflow/core';
import { readGoldStates, readPredictions, score } from '@slotflow/evaluate';
const [path, predictions, protocol] = process.argv.slice(1);
const gold = (await readGoldStates(path)) ??
  dialogTable.batches(JSON.parse(readFileSync(path, 'utf8')).map((d) => dialogSchema.parse(d)));
console.log(JSON.stringify(await score(gold, readPredictions(predictions), { protocol })));
"""


def run_slotflow(gold: str | list | dict, predictions: str | dict, protocol: str) -> dict:
    """Returns Slotflow's metrics. `gold` and `predictions` are paths or JSON values."""
    with tempfile.TemporaryDirectory() as directory:
        paths = []
        for name, side in [("gold.json", gold), ("predictions.json", predictions)]:
            path = Path(side).resolve() if isinstance(side, str) else Path(directory, name)
            if not isinstance(side, str):
                path.write_text(json.dumps(side))
            paths.append(path)
        command = ["node", "--input-type=module", "-e", SCORE, *paths, protocol]
        return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))


def check_strict(args: argparse.Namespace) -> Iterator[Result]:
    for path in args.predictions:
        correct_count = sum(is_correct(*pair) for pair in pair_rounds(args.gold, path))
        yield Path(path).name, correct_count, run_slotflow(args.gold, path, "strict")["correct"]


def check_trade(args: argparse.Namespace) -> Iterator[Result]:
    fixes = Path(args.scorer, "utils/fix_label.py")
    fix = runpy.run_path(str(fixes))["fix_general_label_error"]
    # The method is extracted from its class, which requires PyTorch and a trained model.
    model = ast.parse(Path(args.scorer, "models/TRADE.py").read_text())
    method = next(n for n in ast.walk(model) if getattr(n, "name", "") == "evaluate_metrics")
    scope: dict = {}
    exec(compile(ast.Module([method], []), "TRADE.py", "exec"), scope)
    unused = Mock(compute_acc=lambda *_: 0, compute_prf=lambda *_: (0, 0, 0, 0))

    def get_labels(state: dict) -> dict[str, str]:
        return {"-".join(slot): normalize(value) for slot, value in state.items()}

    for path in args.predictions:
        turns = []
        for gold, predicted in pair_rounds(args.gold, path):
            if predicted is None:
                continue
            fixed = fix(get_labels(gold).items(), True, get_labels(gold))
            hypothesis = [pair for pair in get_labels(predicted).items() if pair[1] != "none"]
            turns.append({"turn_belief": fixed.items(), "predicted": hypothesis})
        joint = scope["evaluate_metrics"](unused, {"all": turns}, "predicted", [])[0]
        actual = run_slotflow(args.gold, path, "trade")["correct"]
        yield Path(path).name, round(joint * len(turns)), actual

    # Tests every string in the scorer's file as the gold label of every slot.
    nodes = ast.walk(ast.parse(fixes.read_text()))
    strings = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    slots = {slot for gold, _ in pair_rounds(args.gold, args.gold) for slot in gold}
    cases = [(slot, label) for slot in sorted(slots) for label in sorted(strings) if label]
    fixed = [fix([("-".join(s), label)], True, ["-".join(s)]).popitem()[1] for s, label in cases]
    gold = {"all": [{domain: {slot: label}} for (domain, slot), label in cases]}
    hypothesis = {"all": [{d: {s: label}} for ((d, s), _), label in zip(cases, fixed)]}
    matchable = sum(label != "none" for label in fixed)
    yield f"{len(cases)} label fixes", matchable, run_slotflow(gold, hypothesis, "trade")["correct"]


def check_partial_ratio(args: argparse.Namespace) -> Iterator[Result]:
    import Levenshtein  # noqa: F401  Without it, fuzzywuzzy would return difflib's scores.
    from fuzzywuzzy import fuzz

    pairs = {
        (gold[slot], predicted[slot])
        for path in args.predictions
        for gold, predicted in pair_rounds(args.gold, path)
        for slot in gold.keys() & (predicted or {}).keys()
        if gold[slot] not in ("dontcare", predicted[slot])
    }
    for passes in (True, False):
        selected = [pair for pair in pairs if (fuzz.partial_ratio(pair[1], pair[0]) > 95) == passes]
        gold, hypothesis = (
            {"all": [{"d": {"s": pair[side]}} for pair in selected]} for side in (0, 1)
        )
        name = f"{len(selected)} pairs of values that {'pass' if passes else 'fail'}"
        yield name, len(selected) * passes, run_slotflow(gold, hypothesis, "mwzeval")["correct"]


def corrupt_slots(slots: dict, seen: dict, rng: random.Random) -> dict:
    """Returns `slots` with random values dropped, truncated, reordered, recased or replaced."""
    predicted = {}
    for slot, values in slots.items():
        value = rng.choice(values)
        seen.setdefault(slot, []).append(value)
        reordered = " ".join(reversed(value.split()))
        corruptions = [None, value[1:], reordered, value.upper(), rng.choice(seen[slot])]
        if value := rng.choice(corruptions) if rng.random() < 0.2 else value:
            predicted[slot] = [value]
    return predicted


def get_spans(turn: dict) -> list[dict]:
    return [
        {"domain": frame["service"], "slot": span["slot"], "start": 0, "end": 0}
        for frame in turn["frames"]
        for span in frame["slots"]
    ]


def check_schema_guided(args: argparse.Namespace) -> Iterator[Result]:
    from fuzzywuzzy import fuzz

    # Uses difflib, as Google's requirements do. Forks of the scorer use other matchers.
    fuzz.SequenceMatcher = difflib.SequenceMatcher
    sys.modules["rapidfuzz"] = Mock(fuzz=fuzz)
    compute_joint = runpy.run_path(args.scorer)["get_average_and_joint_goal_accuracy"]
    directory, by_frame = Path(args.directory), args.check == "sgd"
    schema = {entry["service_name"]: entry for entry in read_json(str(directory / "schema.json"))}
    dialogs = [d for path in sorted(directory.glob("dialogues_*")) for d in read_json(str(path))]
    for name in ("gold against itself", "corrupted gold"):
        rng, seen, gold, predictions, scores = random.Random(0), {}, [], {}, []
        for dialog in dialogs:
            turns, rounds, state, predicted = [], [], {}, {}
            for turn in dialog["turns"]:
                turns.append(
                    {"speaker": turn["speaker"].lower(), "text": "", "spans": get_spans(turn)}
                )
                if turn["speaker"] != "USER":
                    continue
                joints = []
                for frame in turn["frames"]:
                    service, slots = frame["service"], frame["state"]["slot_values"]
                    hypothesis = (
                        corrupt_slots(slots, seen, rng) if name == "corrupted gold" else slots
                    )
                    state, predicted = {**state, service: slots}, {**predicted, service: hypothesis}
                    predicted_frame = {"state": {"slot_values": hypothesis}}
                    joint = compute_joint(frame, predicted_frame, schema[service], by_frame)
                    joints.append(joint["joint_goal_accuracy"])
                scores += joints if by_frame else [min(joints)]
                acts = [
                    {"domain": f["service"], "intent": ""} for f in turn["frames"] if f["actions"]
                ]
                turns[-1].update(state=state, acts=acts)
                rounds.append({"state": predicted})
            gold.append({"id": dialog["dialogue_id"], "split": "test", "turns": turns})
            predictions[dialog["dialogue_id"]] = rounds
        actual = run_slotflow(gold, predictions, args.check)["jga"]
        yield f"{name}, mean of {len(scores)}", sum(scores) / len(scores), actual


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    checks = parser.add_subparsers(dest="check", required=True)
    for name, run, arguments in [
        ("strict", check_strict, ["gold", "predictions"]),
        ("trade", check_trade, ["scorer", "gold", "predictions"]),
        ("partial-ratio", check_partial_ratio, ["gold", "predictions"]),
        ("sgd", check_schema_guided, ["scorer", "directory"]),
        ("multiwoz-2.2", check_schema_guided, ["scorer", "directory"]),
    ]:
        check = checks.add_parser(name)
        check.set_defaults(run=run)
        for argument in arguments:
            check.add_argument(argument, nargs="+" if argument == "predictions" else None)
    args = parser.parse_args()
    has_mismatch = False
    for name, expected, actual in args.run(args):
        same = abs(expected - actual) < 1e-9
        has_mismatch |= not same
        print(
            f"{'same' if same else 'DIFFERENT'}  {name}: reference {expected:g}, Slotflow {actual:g}"
        )
    return int(has_mismatch)


if __name__ == "__main__":
    sys.exit(main())
