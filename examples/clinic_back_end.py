#!/usr/bin/env python3
"""A back end for the bundled clinic: free times, each patient's appointments, and bookings. It keeps them in memory."""

import argparse
import secrets

from webhook import Json, serve

TIMES = ["09:00", "11:30", "14:00", "16:15"]


class Diary:
    def __init__(self) -> None:
        self.appointments: dict[str, Json] = {}

    def free(self, date: str) -> list[str]:
        taken = {it["time"] for it in self.appointments.values() if it["date"] == date}
        return [time for time in TIMES if time not in taken]

    def of(self, request: Json) -> dict[str, Json]:
        patient = request["needs"]["patient"]["id"]
        return {key: it for key, it in self.appointments.items() if it["patient"] == patient}

    def look_up(self, request: Json) -> Json:
        if request["lookup"] == "free":
            return {"choices": self.free(request["slots"]["date"])}
        return {"rows": [{"id": key, "date": it["date"], "time": it["time"]} for key, it in self.of(request).items()]}

    def submit(self, form: Json) -> Json:
        slots = form["slots"]
        if form["task"] != "book" and slots["appointment"] not in self.of(form):
            return {"accepted": False}
        if form["task"] == "cancel":
            del self.appointments[slots["appointment"]]
            return {"accepted": True, "say": "That is cancelled."}
        # Somebody else may have taken the time since it was offered.
        if slots["time"] not in self.free(slots["date"]):
            return {"accepted": False, "slot": "time", "choices": self.free(slots["date"])}
        reference = slots.get("appointment") or secrets.token_hex(3).upper()
        patient = form["needs"]["patient"]["id"]
        self.appointments[reference] = {"patient": patient, "date": slots["date"], "time": slots["time"]}
        return {"accepted": True, "data": {"reference": reference}}

    def answer(self, request: Json) -> Json:
        return self.look_up(request) if "lookup" in request else self.submit(request)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8100)
    parser.add_argument("--delay", type=float, default=0, help="seconds to wait before each answer")
    parser.add_argument("--answer", help="send this in place of every answer")
    args = parser.parse_args()
    serve(args.port, "CLINIC_SECRET", Diary().answer, args.delay, args.answer)
