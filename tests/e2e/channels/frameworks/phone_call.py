"""The caller's side of a call through a voice framework, one line of JSON in and one out.

A line is `{"guess": words}` or `{"say": words, "listen_for": n}`. The first line's `say` is empty, and asks for the greeting.
"""

import asyncio
import json
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator

BASE_URL, KEY, CALL_ID = sys.argv[1:]
PATIENCE_SECONDS = 120


class PhoneCall(ABC):
    def __init__(self) -> None:
        self.heard = ""
        self.words_left: int | None = None
        self.ending: str | None = None
        self.caller_may_speak = asyncio.Event()
        self.server_answered = asyncio.Event()

    @abstractmethod
    async def pick_up(self) -> None: ...

    @abstractmethod
    async def guess(self, words: str) -> None:
        """The recogniser takes the caller to have finished, though they may go on."""

    @abstractmethod
    async def say(self, words: str) -> None:
        """The caller's whole turn."""

    @abstractmethod
    async def hang_up(self) -> None: ...

    def end(self, ending: str) -> None:
        self.ending = ending
        self.caller_may_speak.set()

    async def speak(self, text: str) -> AsyncIterator[str]:
        """Plays a reply word by word. Where the caller cuts in, it stands still until the framework cancels it."""
        for word in re.findall(r"\s*\S+\s*", text):
            if self.words_left == 0:
                self.caller_may_speak.set()
                await asyncio.Future()
            if self.words_left:
                self.words_left -= 1
            self.heard += word
            yield word

    async def hold(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            self.heard, self.words_left = "", request.get("listen_for")
            self.caller_may_speak.clear()
            self.server_answered.clear()
            async with asyncio.timeout(PATIENCE_SECONDS):
                if "guess" in request:
                    await self.guess(request["guess"])
                    await self.server_answered.wait()
                else:
                    await (self.say(request["say"]) if request["say"] else self.pick_up())
                    await self.caller_may_speak.wait()
            print(json.dumps({"heard": self.heard.strip(), "ending": self.ending}), flush=True)
        await self.hang_up()
