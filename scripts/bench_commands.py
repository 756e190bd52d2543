#!/usr/bin/env python3
"""Make inputs of the usual size, or `--scale` times that, and time each command on them."""

import argparse
import gzip
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

SLOT_SIZES = [8, 40, 3, 5, 120, 4, 4, 10, 3, 25, 2]
SENTENCES = ["a cheap thai place in the north", "what is their phone number", "anything else", "no i said a museum"]


def word(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] + "aeiou"[place % 5] for place, digit in enumerate(f"{number:05}"))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def catalog(rows: int, slots: int) -> Iterator[str]:
    dice = random.Random(rows)
    yield ",".join(["name", *(word(90_000 + slot) for slot in range(slots)), "phone"])
    for row in range(rows):
        cells = (word(200 * slot + dice.randrange(SLOT_SIZES[slot % len(SLOT_SIZES)])) for slot in range(slots))
        yield ",".join([f"{word(30_000 + row)} house", *cells, str(1_000_000 + row)])


def make_inputs(folder: Path, data: Path, scale: int) -> None:
    """The corpora grow by copies, told apart by an id or a made-up word."""
    write_lines(folder / "long.csv", catalog(10_000 * scale, 11))
    write_lines(folder / "wide.csv", catalog(1000, 11 * scale))
    write_lines(folder / "sentences.txt", SENTENCES * 250 * scale)
    write_lines(folder / "script.txt", ["> thai food in the north", "= food=Thai", "---"] * 1000 * scale)
    taught = ({"text": f"i fancy {word(n)} {word(n // 7)}", "act": "inform(food=thai)"} for n in range(1000 * scale))
    write_lines(folder / "taught.jsonl", map(json.dumps, taught))

    examples = [json.loads(line) for line in (data / "nl2bash/examples.jsonl").read_text().splitlines()]
    copies = ({**one, "text": f"{one['text']} {word(copy)}"} for copy in range(scale) for one in examples)
    write_lines(folder / "commands.jsonl", map(json.dumps, copies))
    write_lines(folder / "requests.txt", (one["text"] for one in examples[::10]))

    with gzip.open(data / "dstc2/train.jsonl.gz", "rt") as file:
        calls = file.read().splitlines()
    write_lines(folder / "calls.jsonl", (call.replace("voip-", f"v{copy}-") for copy in range(scale) for call in calls))


def commands(scale: int, dstc2: Path, databases: dict[str, str]) -> Iterator[tuple[str, str]]:
    yield "init, 10,000 rows", "init long.csv"
    yield "init, 11 slots", "init wide.csv"
    yield "check, 10,000 rows", "check long"
    yield "chat, 1,000 turns", "chat < sentences.txt"
    yield "test, 1,000 scripts", "test --domain town script.txt"
    yield "understand, 1,000 sentences", "understand --domain town < sentences.txt"
    yield "the same, and 1,000 examples", "understand --domain town --examples taught.jsonl < sentences.txt"
    yield "map, 11,000 examples", "map --examples commands.jsonl < requests.txt"
    for domain in ["town", "appointments", "french"]:
        yield f"simulate {domain}, 2,000 calls", f"simulate --domain {domain} --dialogues {2000 * scale}"
    yield "simulate, 10,000 rows", "simulate --domain long"
    yield "simulate, 11 slots", "simulate --domain wide"
    yield "track, 1,612 calls", f"track --domain {dstc2} --input both calls.jsonl"
    yield "calibrate", f"calibrate --domain {dstc2} --input both --out tracker.json calls.jsonl"
    yield "imitate", f"imitate --domain {dstc2} --out caller.json calls.jsonl"
    yield "discover", f"discover --domain {dstc2} --out discovered calls.jsonl"
    yield "simulate --caller, 10,000 rows", "simulate --domain long --caller caller.json"
    for name, url in databases.items():
        stored = f"--domain {dstc2} --database {url}"
        yield f"import, {name}", f"import {stored} calls.jsonl"
        yield f"export, {name}", f"export {stored}"
        yield f"retrain, {name}", f"retrain {stored}"
        yield f"policy compare, {name}", f"policy compare 2 {stored}"


def run(turnwise: Path, command: str, folder: Path) -> str:
    arguments, _, source = command.partition(" < ")
    with open(folder / (source or os.devnull)) as stdin, tempfile.TemporaryFile() as stderr:
        began = time.perf_counter()
        process = subprocess.Popen(
            [turnwise, *arguments.split()], cwd=folder, stdin=stdin, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        stderr.seek(0)
        if status != 0:
            raise SystemExit(f"turnwise {command}: {stderr.read().decode()}")
    return f"{seconds:.2f} s, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["make", "time"], help="make the inputs first; timing them then stays small")
    parser.add_argument("folder", type=Path, help="for the inputs")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scale", type=int, default=1)
    parser.add_argument("--database", help="a new Postgres database, to time beside SQLite")
    parser.add_argument("--turnwise", type=Path, default="target/release/turnwise")
    args = parser.parse_args()
    if args.step == "make":
        args.folder.mkdir(parents=True, exist_ok=True)
        make_inputs(args.folder, args.data, args.scale)
        return
    with tempfile.TemporaryDirectory() as scratch:
        databases = {"SQLite": f"sqlite://{scratch}/bench.db"} | ({"Postgres": args.database} if args.database else {})
        for name, command in commands(args.scale, args.data.resolve() / "domains/dstc2", databases):
            print(f"{name:38}{run(args.turnwise.resolve(), command, args.folder)}", flush=True)


if __name__ == "__main__":
    main()
