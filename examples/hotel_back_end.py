#!/usr/bin/env python3
"""The tutorial's back end: it books and cancels stays, and keeps them in memory."""

import secrets
from typing import Any

from webhook import Json, serve

stays: dict[str, Any] = {}


def answer(form: Json) -> Json:
    if form["task"] == "stay":
        reference = str(1000 + secrets.randbelow(9000))
        stays[reference] = form["slots"]
        return {"accepted": True, "data": {"reference": reference}}
    if stays.pop(form["slots"]["reference"], None) is None:
        return {"accepted": False, "slot": "reference", "say": "I have no booking with that reference."}
    return {"accepted": True, "say": "That is cancelled."}


if __name__ == "__main__":
    serve(9000, "HOTEL_SECRET", answer)
