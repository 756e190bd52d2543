"""Scores `turnwise understand` on DSTC2: item F1 of the best meaning, from transcriptions and from ASR lists.

An item is an act with its slot and value, as the corpus labels them. The weight that no meaning
got stands for "nothing was said", and wins if it is the largest; "forced" is the F1 when it never
does. Without --test, every fifth
training dialogue is held out and scored instead, which is the split to tune on.
"""

import argparse
import gzip
import json
import math
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Item = tuple[str, str, str]
Turn = tuple[Json, Json]

# The corpus's recogniser is overconfident: halving its log scores weighs the list better.
TEMPERATURE = 0.5
SYSTEM_ACTS = {"request": "request", "expl-conf": "confirm", "select": "select", "offer": "offer", "canthelp": "canthelp"}
WORD = r'"(?:[^"\\]|\\.)*"|[^,=!()"|]*'


def read_dialogues(path: Path) -> list[list[Turn]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [list(zip(one["log"]["turns"], one["label"]["turns"], strict=True)) for one in map(json.loads, lines)]


def write_item(slot: str, value: str) -> str:
    return value if slot == "slot" else f"{'' if slot == 'this' else slot}={json.dumps(value)}"


def write_act(kind: str, slots: Iterable[list[str]]) -> str:
    return f"{kind}({','.join(write_item(*pair) for pair in slots)})"


def said(log: Json) -> str:
    acts = log["output"]["dialog-acts"]
    for theirs, ours in SYSTEM_ACTS.items():
        if slots := [pair for act in acts if act["act"] == theirs for pair in act["slots"]]:
            return write_act(ours, slots)
    return "hello()"


def labelled(label: Json) -> str:
    return "|".join(write_act(act["act"], act["slots"]) for act in label["semantics"]["json"]) or "null()"


def items(acts: str) -> set[Item]:
    """Acts as the corpus splits them: negate(food=thai) is negate() and inform(food=thai)."""
    found: set[Item] = set()
    for kind, body in re.findall(r'(\w+)\(((?:"[^"]*"|[^)"])*)\)', acts):
        if kind not in ("inform", "request", "confirm", "deny", "null"):
            found.add((kind, "", ""))
        parts = [part for part in re.findall(rf"({WORD})(?:(!?=)({WORD}))?,?", body) if any(part)]
        for position, (slot, sign, value) in enumerate(parts):
            if sign == "!=" or (kind == "deny" and position == 0):
                role = "deny"
            elif kind == "confirm" or not sign:
                role = kind
            else:
                role = "inform"
            found.add((role, slot, value.strip('"')))
    return found


def f1(results: list[tuple[set[Item], set[Item]]]) -> float:
    right = sum(len(given & wanted) for given, wanted in results)
    return 2 * right / sum(len(given) + len(wanted) for given, wanted in results)


def score(name: str, command: list[str], turns: list[Turn], inputs: list[Json], show_errors: bool) -> None:
    lines = "".join(json.dumps({"said": said(log), **one}) + "\n" for (log, _), one in zip(turns, inputs, strict=True))
    start = time.perf_counter()
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    seconds = time.perf_counter() - start
    chosen, forced = [], []
    for (log, label), line in zip(turns, output.splitlines(), strict=True):
        meanings, wanted = json.loads(line), items(labelled(label))
        best: Json = meanings[0] if meanings else {"act": "", "weight": 0}
        nothing = 1 - sum(meaning["weight"] for meaning in meanings)
        ours = items(best["act"]) if best["weight"] >= nothing else set()
        chosen.append((ours, wanted))
        forced.append((items(best["act"]), wanted))
        if show_errors and ours != wanted:
            print(name, label["transcription"], said(log), labelled(label), best["act"], sep="\t")
    print(f"{name}: F1 {f1(chosen):.3f}, forced {f1(forced):.3f} ({len(turns)} turns, {seconds:.2f} s with loading)")


def recognised(log: Json) -> Json:
    hypotheses = log["input"]["live"]["asr-hyps"]
    top = max(one["score"] for one in hypotheses)
    weights = [math.exp(TEMPERATURE * (one["score"] - top)) for one in hypotheses]
    pairs = zip(hypotheses, weights, strict=True)
    return {"hypotheses": [{"text": one["asr-hyp"], "score": weight / sum(weights)} for one, weight in pairs]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwise", default="target/release/turnwise", help="the binary")
    parser.add_argument("--domain", required=True)
    parser.add_argument("--train", type=Path, required=True, help="dialogues to take examples from (.jsonl.gz)")
    parser.add_argument("--test", type=Path, help="dialogues to score (.jsonl.gz)")
    parser.add_argument("--errors", action="store_true", help="print each turn that is not wholly right")
    args = parser.parse_args()

    train = read_dialogues(args.train)
    if args.test:
        test = read_dialogues(args.test)
    else:
        test, train = train[::5], [dialogue for index, dialogue in enumerate(train) if index % 5]
    turns = [turn for dialogue in test for turn in dialogue]
    sources: dict[str, list[Json]] = {
        "transcriptions": [{"text": label["transcription"]} for _, label in turns],
        "ASR list": [recognised(log) for log, _ in turns],
    }
    transcribed = [(label["transcription"], labelled(label)) for dialogue in train for _, label in dialogue]
    example_sets = {"built-in": [], "train": transcribed}

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "examples.jsonl")
        command = [args.turnwise, "understand", "--domain", args.domain, "--examples", str(path)]
        for name, examples in example_sets.items():
            lines = (json.dumps({"text": text, "act": act}) + "\n" for text, act in examples if re.search(r"\w", text))
            path.write_text("".join(lines), encoding="utf-8")
            for source, inputs in sources.items():
                score(f"{name}, {source}", command, turns, inputs, args.errors)


if __name__ == "__main__":
    main()
