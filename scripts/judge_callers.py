#!/usr/bin/env python3
"""Run PyDial's benchmark tasks against a new server and database each, and print a table of means over seeds."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from typing import Any

from serving import serve

TASKS = [f"env{env}-{domain}" for env in (1, 3, 5, 6) for domain in ("CR", "SFR", "LAP")]
Figures = dict[str, Any]


def judge(args: argparse.Namespace, task: str, seed: int) -> Figures:
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(args.turnwise, "--domains", args.domains, "--database", f"sqlite://{folder}/judge.db") as (url, _),
    ):
        command = [sys.executable, args.judge, "--pydial", args.pydial, "--url", url]
        command += ["--task", task, "--seed", str(seed), "--train", str(args.train), "--test", str(args.test)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures: Figures = json.loads(printed.splitlines()[-1])
    return figures


def row(name: str, runs: list[Figures]) -> str:
    """The standard error is that of the mean over all the runs' dialogues."""
    cells = [name]
    for phase in (phase for phase in ("test", "train") if phase in runs[0]):
        reward, success, turns = (statistics.mean(run[phase][key] for run in runs) for key in ("reward", "success", "turns"))
        error = sum(run[phase]["reward_stderr"] ** 2 for run in runs) ** 0.5 / len(runs)
        cells += [f"{reward:.2f} ± {error:.2f}"] + ([f"{success:.1f}%", f"{turns:.2f}"] if phase == "test" else [])
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwise", default="target/release/turnwise")
    parser.add_argument("--judge", required=True, help="pydial_callers.py")
    parser.add_argument("--pydial", required=True, help="a PyDial 3 checkout")
    parser.add_argument("--domains", required=True, help="PyDial's catalogs as Turnwise domains")
    parser.add_argument("--tasks", nargs="+", default=TASKS)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--train", type=int, default=0)
    parser.add_argument("--test", type=int, default=500)
    args = parser.parse_args()

    print("| Task | Reward | Success | Turns |" + (" Reward in training |" if args.train else ""))
    everything: list[Figures] = []
    for task in args.tasks:
        runs = [judge(args, task, seed) for seed in args.seeds]
        print(row(task, runs), flush=True)
        everything += runs
    print(row("Mean", everything))


if __name__ == "__main__":
    main()
