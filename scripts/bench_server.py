#!/usr/bin/env python3
"""Time a real server under `turnwise load`, and then `turnwise retrain` on what that stored.

The database must be new: the benchmark fills it with made-up calls.
"""

import argparse
import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Server:
    def __init__(self, args: argparse.Namespace) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        self.turnwise = args.turnwise
        began = time.perf_counter()
        command = [args.turnwise, "serve", "--listen", self.url.removeprefix("http://"), "--database", args.database]
        self.process = subprocess.Popen([*command, "--log", "warn"])
        while self.process.poll() is None and not self.answers():
            time.sleep(0.002)
        self.startup_ms = 1000 * (time.perf_counter() - began)

    def answers(self) -> bool:
        try:
            urllib.request.urlopen(f"{self.url}/v1/dialogues", b'{"domain": "town", "learn": false}').close()
        except OSError:
            return False
        return True

    def megabytes(self, field: str) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) // 1024

    def policy(self) -> Any:
        with urllib.request.urlopen(f"{self.url}/v1/domains/town/policy") as response:
            return json.load(response)

    def load(self, flags: str) -> Any:
        command = [self.turnwise, "load", "--url", self.url, "--json", *flags.split()]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def seconds_to_catch_up(self) -> float:
        """Until the learner's count has stood still for a second, less that second."""
        began = changed = time.perf_counter()
        learnt = self.policy()["dialogues_learnt"]
        while time.perf_counter() - changed < 1:
            time.sleep(0.02)
            if (now := self.policy()["dialogues_learnt"]) != learnt:
                learnt, changed = now, time.perf_counter()
        return changed - began


@contextmanager
def serving(args: argparse.Namespace) -> Iterator[Server]:
    server = Server(args)
    try:
        yield server
    finally:
        server.process.terminate()
        server.process.wait()


def speed(args: argparse.Namespace) -> None:
    with serving(args) as server:
        print(f"first reply after {server.startup_ms:.0f} ms; idle in {server.megabytes('VmRSS')} MB")
        closed = ["--healthz", "--words", "--websocket", "--domain appointments"]
        for flags in [*(f"--connections 256 {flags}" for flags in closed), "--connections 64 --rate 2000"]:
            report = server.load(f"--seconds {args.seconds} {flags}")
            print(f"{flags}: {json.dumps(report)}; learnt {server.seconds_to_catch_up():.1f} s later", flush=True)


def memory(args: argparse.Namespace) -> None:
    with serving(args) as server:
        opened = 0
        while opened < 100_000:
            opened += server.load("--seconds 2 --connections 256 --abandon-after 2")["dialogues"]
        print(f"{opened} open dialogues: at most {server.megabytes('VmHWM')} MB")
    with serving(args) as server:
        report = server.load("--seconds 15 --connections 10000 --websocket --rate 2000")
        print(f"10,000 sockets: at most {server.megabytes('VmHWM')} MB, {report['errors']} errors")


def retraining(args: argparse.Namespace) -> None:
    for transitions in (100_000, 1_000_000):
        with serving(args) as server:
            while server.policy()["transitions_learnt"] < transitions:
                server.load("--seconds 2 --connections 256")
                server.seconds_to_catch_up()
        with tempfile.TemporaryFile() as printed:
            began = time.perf_counter()
            command = [args.turnwise, "retrain", "--domain", "town", "--database", args.database, "--json"]
            usage = os.wait4(subprocess.Popen(command, stdout=printed).pid, 0)[2]
            seconds = time.perf_counter() - began
            printed.seek(0)
            print(f"retrained on {json.load(printed)['transitions']} in {seconds:.1f} s and {usage.ru_maxrss // 1024} MB")


if __name__ == "__main__":
    parts = {"speed": speed, "memory": memory, "retraining": retraining}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--database", required=True)
    parser.add_argument("--turnwise", default="target/release/turnwise")
    parser.add_argument("--seconds", type=int, default=10)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
