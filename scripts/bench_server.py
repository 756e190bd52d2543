#!/usr/bin/env python3
"""Time a real server: under `turnwise load`, one request at a time, and `turnwise retrain` on what it stored.

The database must be new: the benchmark fills it with made-up calls.
"""

import argparse
import http.client
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from serving import serve


@dataclass
class Server:
    turnwise: str
    url: str
    pid: int
    startup_ms: float

    def megabytes(self, field: str) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) // 1024

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def get(self, path: str) -> Any:
        with urllib.request.urlopen(f"{self.url}{path}") as response:
            return json.load(response)

    def transitions_learnt(self) -> int:
        """In all domains."""
        names = (domain["name"] for domain in self.get("/v1/domains")["domains"])
        return sum(self.get(f"/v1/domains/{name}/policy")["transitions_learnt"] for name in names)

    def load(self, flags: str) -> Any:
        command = [self.turnwise, "load", "--url", self.url, "--json", "--as-real", *shlex.split(flags)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def seconds_to_catch_up(self) -> float:
        """Until the learners' count has stood still for a second, less that second."""
        began = changed = time.perf_counter()
        learnt = self.transitions_learnt()
        while time.perf_counter() - changed < 1:
            time.sleep(0.02)
            if (now := self.transitions_learnt()) != learnt:
                learnt, changed = now, time.perf_counter()
        return changed - began


@contextmanager
def serving(args: argparse.Namespace) -> Iterator[Server]:
    began = time.perf_counter()
    with serve(args.turnwise, "--database", args.database) as (url, pid):
        urllib.request.urlopen(f"{url}/v1/dialogues", b'{"domain": "town", "learn": false}').close()
        yield Server(args.turnwise, url, pid, startup_ms=1000 * (time.perf_counter() - began))


PATIENT = {
    "task": "I need an appointment",
    "name": "Ana Ruiz",
    "born": "3 March 1980",
    "postcode": "CB1 2AB",
    "reason": "a blood test",
    "date": "next Tuesday",
    "time": "half past eleven",
    "phone": "01632 960123",
}
LOADS = {
    "HTTP, acts": "--healthz",
    "HTTP, words": "--words",
    "WebSocket, acts": "--websocket",
    "Twilio Gather": "--channel twilio",
    "Twilio ConversationRelay": "--channel relay",
    "jambonz": "--channel jambonz",
    "Rasa": "--channel rasa",
    "Chat completions": "--channel openai",
    "Retell": "--channel retell",
    "Chat widget": "--channel widget",
    "HTTP, appointments": "--domain appointments",
    "HTTP, french": "--domain french",
    "HTTP, clinic in words": "--domain clinic --healthz " + " ".join(f"--say '{slot}={words}'" for slot, words in PATIENT.items()),
}


LATENCIES = {
    "HTTP, acts": "",
    "Chat completions, to the first chunk": "--channel openai",
    "Retell": "--channel retell",
    "Chat widget": "--channel widget",
}


def speed(args: argparse.Namespace) -> None:
    with serving(args) as server:
        time.sleep(1)
        print(f"first reply after {server.startup_ms:.0f} ms; idle in {server.megabytes('VmRSS')} MB")
        for name, flags in LATENCIES.items():
            report = server.load(f"--seconds {args.seconds} --connections 64 --rate 1000 {flags}")
            latency = f"median {report['p50_ms']} ms, p99 {report['p99_ms']} ms"
            print(f"{name}, at 1,000 a second: {latency}, {report['errors']} errors", flush=True)
        for name, flags in LOADS.items():
            report = server.load(f"--seconds {args.seconds} --connections {args.connections} {flags}")
            rate, ceiling = report["turns_per_second"], report.get("healthz_per_second")
            share = f", 1/{ceiling / rate:.2f} of /healthz's {ceiling:,.0f}" if ceiling else ""
            lag = server.seconds_to_catch_up()
            print(f"{name:26}{rate:,.0f}{share}; {report['errors']} errors; learnt {lag:.1f} s later", flush=True)


def requests(args: argparse.Namespace) -> None:
    with serving(args) as server:
        stored = 0
        while stored < 100_000:
            stored += server.load("--seconds 2 --connections 256 --words")["dialogues"]
        server.seconds_to_catch_up()
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"))

        def send(method: str, path: str, body: Any = None) -> bytes:
            connection.request(method, path, None if body is None else json.dumps(body).encode())
            response = connection.getresponse()
            if response.status >= 300:
                raise SystemExit(f"{method} {path}: {response.read().decode()}")
            return response.read()

        def say(dialogue: str, sentences: int = 5, repeats: int = 1) -> None:
            text = "i would like a cheap thai place in the north " * repeats
            hypotheses = [{"text": f"{text}{'and ' * rank}"[:2000], "score": 0.5**rank} for rank in range(sentences)]
            send("POST", f"/v1/dialogues/{dialogue}/turns", {"hypotheses": hypotheses})

        def dialogue_of(turns: int) -> str:
            dialogue = str(json.loads(send("POST", "/v1/dialogues", {"domain": "town"}))["id"])
            for _ in range(turns):
                say(dialogue)
            return dialogue

        def show(name: str, request: Callable[..., object], *arguments: Any, runs: int = 21) -> None:
            times = []
            for _ in range(runs):
                began = time.perf_counter()
                request(*arguments)
                times.append(time.perf_counter() - began)
            print(f"{name:48}{1000 * statistics.median(times):.2f} ms", flush=True)

        short, long = dialogue_of(10), dialogue_of(5000)
        show("read back 10 turns", send, "GET", f"/v1/dialogues/{short}")
        show("read back 5,000 turns", send, "GET", f"/v1/dialogues/{long}")
        show("a turn of 5 sentences", say, short)
        show("the same at turn 5,000", say, long)
        show("a turn of 50 sentences", say, short, 50)
        show("a turn of 100 sentences of 2,000 characters", say, short, 100, 50)
        doomed = [dialogue_of(10) for _ in range(21)]
        show("erase 10 turns", lambda: send("DELETE", f"/v1/dialogues/{doomed.pop()}"))
        show("erase 5,000 turns", send, "DELETE", f"/v1/dialogues/{long}", runs=1)
        admin = "/v1/admin/domains/town"
        lessons = ({"text": f"something like number {n}", "act": "inform(food=thai)"} for n in range(1000))
        show("teach, up to 1,000 examples", lambda: send("POST", f"{admin}/examples", next(lessons)), runs=1000)
        views = ["dialogues", "dialogues?outcome=unknown", "missed", "progress", "thresholds", "policies", "audit"]
        for path in [*(f"{admin}/{view}" for view in views), "/v1/domains", "/metrics", "/openapi.json", "/"]:
            show(path.removeprefix(admin), send, "GET", path)


def memory(args: argparse.Namespace) -> None:
    with serving(args) as server:
        opened = 0
        while opened < 100_000:
            opened += server.load("--seconds 2 --connections 256 --abandon-after 2")["dialogues"]
        print(f"{opened} open dialogues: at most {server.megabytes('VmHWM')} MB")
    with serving(args) as server:
        report = server.load("--seconds 15 --connections 10000 --websocket --rate 2000")
        print(f"10,000 sockets: at most {server.megabytes('VmHWM')} MB, {report['errors']} errors")


def idle(args: argparse.Namespace) -> None:
    town = Path(__file__).parent.parent / "config/domains/town"
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1000):
            settings = Path(shutil.copytree(town, f"{folder}/town{number}")) / "domain.toml"
            settings.write_text(settings.read_text().replace('name = "town"', f'name = "town{number}"'))
        began = time.perf_counter()
        with serve(args.turnwise, "--database", args.database, "--domains", folder) as (url, pid):
            server = Server(args.turnwise, url, pid, startup_ms=1000 * (time.perf_counter() - began))
            time.sleep(2)
            before = server.cpu_seconds()
            time.sleep(args.seconds)
            share = (server.cpu_seconds() - before) / args.seconds
            print(f"1,000 idle domains: up in {server.startup_ms:.0f} ms, {server.megabytes('VmRSS')} MB, {share:.1%} of a core")


def retraining(args: argparse.Namespace) -> None:
    for transitions in (100_000, 1_000_000):
        with serving(args) as server:
            while server.transitions_learnt() < transitions:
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
    parts = {"speed": speed, "requests": requests, "memory": memory, "idle": idle, "retraining": retraining}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--database", required=True)
    parser.add_argument("--turnwise", default="target/release/turnwise")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--connections", type=int, default=256)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
