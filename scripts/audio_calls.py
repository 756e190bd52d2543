#!/usr/bin/env python3
"""Books appointments with the bundled clinic in real audio, and counts the calls that end with the right booking.

Piper speaks for a truthful caller, the sound goes through a telephone line, and Whisper's N-best list goes to Turnwise.
docs/voice-agents.md says what to install.
"""

import argparse
import json
import random
import shutil
import tempfile
import urllib.request
from collections import Counter
from pathlib import Path
from typing import Any

from audio_caller import Caller, Patient, invent_patients
from audio_line import Line
from serving import serve

CLINIC = Path(__file__).parent.parent / "config/domains/clinic"
MOST_TURNS = 30


def call_api(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, {"content-type": "application/json"})) as answer:
        return json.load(answer)


def hold_call(url: str, caller: Caller, line: Line, best: int) -> tuple[str, list[str]]:
    """How the call ended, and its transcript."""
    reply = call_api(f"{url}/v1/dialogues", {"domain": "clinic", "learn": False})
    dialogue = f"{url}/v1/dialogues/{reply['id']}"
    transcript = [f"< {reply['text']}"]
    while not reply["done"] and reply["turn"] < MOST_TURNS:
        hypotheses = []
        if reply["act"]["type"] != "submit":
            sentence = caller.answer(reply)
            hypotheses = line.carry(sentence, caller.voice)[:best]
            transcript += [f"> {sentence}", "  " + " | ".join(str(heard["text"]) for heard in hypotheses)]
        reply = call_api(f"{dialogue}/turns", {"hypotheses": hypotheses, "scale": "log"})
        transcript.append(f"< {reply['text']}")
    forms = call_api(dialogue)["submissions"]
    if not forms:
        return (reply.get("handoff") or {}).get("reason", "no booking"), transcript
    return "right" if len(forms) == 1 and caller.is_booked_by(forms[0]) else "WRONG", transcript


def write_clinic(folder: Path, patients: list[Patient]) -> None:
    shutil.copytree(CLINIC, folder / "clinic")
    rows = [f"{patient.key},{patient.name},{patient.born},{patient.postcode}\n" for patient in patients]
    (folder / "clinic/patient/records.csv").write_text("id,name,born,postcode\n" + "".join(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwise", default="target/release/turnwise")
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--whisper", default="openai/whisper-base")
    parser.add_argument("--best", type=int, default=5, help="how many hypotheses to send")
    parser.add_argument("--cache", type=Path, default=Path("target/audio"), help="keeps the model and what it heard")
    parser.add_argument("--show", choices=["failed", "all", "none"], default="failed", help="which transcripts to print")
    args = parser.parse_args()

    patients = invent_patients(random.Random(args.seed), args.calls)
    line = Line(args.whisper, args.cache)
    endings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        write_clinic(Path(folder), patients)
        with serve(args.turnwise, "--domains", folder, "--database", f"sqlite://{folder}/calls.db") as (url, _):
            for patient in patients:
                ending, transcript = hold_call(url, Caller(patient, f"{args.seed}/{patient.key}"), line, args.best)
                endings[ending] += 1
                if args.show == "all" or args.show == "failed" and ending != "right":
                    print(f"# {patient.key}: {ending}", *transcript, "", sep="\n", flush=True)
    print(json.dumps(dict(endings)))


if __name__ == "__main__":
    main()
