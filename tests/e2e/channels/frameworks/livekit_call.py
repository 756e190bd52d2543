"""A call through a LiveKit session, with its own turn-taking, speculation and history. Text stands for the audio."""

import asyncio
import logging
from collections.abc import AsyncIterable, AsyncIterator
from typing import Any

from livekit import rtc
from livekit.agents import (
    Agent,
    AgentSession,
    AgentStateChangedEvent,
    LanguageCode,
    ModelSettings,
    RunContext,
    function_tool,
    stt,
)
from livekit.agents.beta.tools import EndCallTool
from livekit.plugins import openai
from phone_call import BASE_URL, CALL_ID, KEY, PhoneCall

Event = stt.SpeechEventType


class Recogniser(stt.STT[Any]):
    """A session listens only if it has one. The words come from `Clinic.stt_node`."""

    async def _recognize_impl(self, *_: object, **__: object) -> stt.SpeechEvent:
        raise NotImplementedError


class Clinic(Agent):
    async def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[stt.SpeechEvent]:
        while True:
            yield await call.speech.get()

    async def transcription_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterator[str]:
        async for part in text:
            async for word in call.speak(part):
                yield word


@function_tool
async def turnwise_submit() -> str:
    """Show that the caller's turn is over."""
    return "ok"


@function_tool
async def transfer_call(context: RunContext[None]) -> None:
    """Put the caller through to a person."""
    await context.wait_for_playout()
    call.end("transfer_call")


class LiveKitCall(PhoneCall):
    def __init__(self) -> None:
        super().__init__()
        self.speech: asyncio.Queue[stt.SpeechEvent] = asyncio.Queue()

    async def pick_up(self) -> None:
        llm = openai.LLM(base_url=BASE_URL, api_key=KEY, model="clinic", user=CALL_ID)
        llm.on("metrics_collected", lambda _: self.server_answered.set())
        self.session: AgentSession[None] = AgentSession(
            llm=llm,
            stt=Recogniser(capabilities=stt.STTCapabilities(streaming=True, interim_results=True)),
            vad=None,
            turn_handling={"turn_detection": "stt", "endpointing": {"min_delay": 0}, "interruption": {"mode": "vad"}},
        )
        self.session.on("agent_state_changed", self.follow)
        self.session.on("close", lambda _: self.end("end_call"))
        await self.session.start(Clinic(instructions="", tools=[turnwise_submit, transfer_call, EndCallTool()]))
        self.session.generate_reply()

    def follow(self, change: AgentStateChangedEvent) -> None:
        if (change.old_state, change.new_state) == ("speaking", "listening") and self.heard:
            self.caller_may_speak.set()

    def recognise(self, event: Event, words: str = "") -> None:
        alternatives = [stt.SpeechData(language=LanguageCode("en"), text=words, confidence=1)]
        self.speech.put_nowait(stt.SpeechEvent(event, alternatives=alternatives))

    async def guess(self, words: str) -> None:
        self.recognise(Event.START_OF_SPEECH)
        self.recognise(Event.PREFLIGHT_TRANSCRIPT, words)

    async def say(self, words: str) -> None:
        self.recognise(Event.START_OF_SPEECH)
        self.recognise(Event.FINAL_TRANSCRIPT, words)
        self.recognise(Event.END_OF_SPEECH)

    async def hang_up(self) -> None:
        await self.session.aclose()


logging.getLogger("livekit.agents").setLevel(logging.ERROR)
# `EndCallTool` goes on to delete the job's room, and there is none.
logging.getLogger("livekit").addFilter(lambda record: record.getMessage() != "failed to emit event close")
call = LiveKitCall()
asyncio.run(call.hold())
