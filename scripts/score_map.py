"""Scores `turnwise map`: how often the exact command is suggested for lines 0, 10, 20... given the rest.

With --tune those lines are left out altogether, and lines 5, 15, 25... are scored instead.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

TOP = 3


def run(command: list[str], requests: list[str]) -> tuple[list[list[str]], float]:
    lines = "".join(" ".join(request.splitlines()) + "\n" for request in requests)
    start = time.perf_counter()
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    seconds = time.perf_counter() - start
    return [[one["command"] for one in json.loads(line)] for line in output.split("\n")[:-1]], seconds


def report(name: str, results: list[tuple[str, list[str]]]) -> None:
    first = sum(suggested[:1] == [wanted] for wanted, suggested in results) / len(results)
    among = sum(wanted in suggested for wanted, suggested in results) / len(results)
    silent = sum(not suggested for _, suggested in results) / len(results)
    print(f"{name} ({len(results)}): first {first:.1%}, in the top {TOP} {among:.1%}, no suggestion {silent:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help='lines of {"text": ..., "command": ...}')
    parser.add_argument("--turnwise", default="target/release/turnwise", help="the binary")
    parser.add_argument("--tune", action="store_true")
    args = parser.parse_args()

    with args.examples.open(encoding="utf-8") as lines:
        pairs = [json.loads(line) for line in lines]
    scored = 5 if args.tune else 0
    test = pairs[scored::10]
    train = [pair for index, pair in enumerate(pairs) if index % 10 not in (0, scored)]

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "examples.jsonl")
        path.write_text("".join(json.dumps(pair) + "\n" for pair in train), encoding="utf-8")
        command = [args.turnwise, "map", "--examples", str(path), "--top", str(TOP)]
        _, loading = run(command, [])
        suggestions, seconds = run(command, [pair["text"] for pair in test])

    seen = {pair["text"] for pair in train}
    results = list(zip(test, suggestions, strict=True))
    report("all requests", [(pair["command"], found) for pair, found in results])
    report("not among the examples", [(pair["command"], found) for pair, found in results if pair["text"] not in seen])
    print(f"{1000 * (seconds - loading) / len(test):.2f} ms a request, after {loading:.2f} s of loading")


if __name__ == "__main__":
    main()
