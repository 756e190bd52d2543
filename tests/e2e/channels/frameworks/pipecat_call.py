"""A call through a Pipecat pipeline, with its own turn-taking, speculation and history. Text stands for the audio."""

import asyncio
import sys

from loguru import logger
from openai import AsyncStream
from openai.types.chat import ChatCompletionChunk
from phone_call import BASE_URL, CALL_ID, KEY, PATIENCE_SECONDS, PhoneCall
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.turns.user_turn_strategies import EagerUserTurnStrategies
from pipecat.utils.time import time_now_iso8601
from pipecat.workers.runner import WorkerRunner


class Voice(FrameProcessor):
    """In place of the synthesiser and the line: only what is spoken goes on to the history."""

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.LLMTextFrame):
            async for word in call.speak(frame.text):
                await self.push_frame(frames.LLMTextFrame(word))
        else:
            await self.push_frame(frame, direction)


class Model(OpenAILLMService):
    """Pipecat shows nothing of a speculative answer, so this tells when one has come."""

    async def get_chat_completions(self, context: LLMContext) -> AsyncStream[ChatCompletionChunk]:
        chunks = await super().get_chat_completions(context)
        call.server_answered.set()
        return chunks


async def turnwise_submit(params: FunctionCallParams) -> None:
    """Show that the caller's turn is over."""
    await params.result_callback("ok")


async def end_call(params: FunctionCallParams) -> None:
    """Hang up."""
    await params.llm.push_frame(frames.EndWorkerFrame(reason="end_call"))


async def transfer_call(params: FunctionCallParams) -> None:
    """Put the caller through to a person."""
    await params.llm.push_frame(frames.EndWorkerFrame(reason="transfer_call"))


class PipecatCall(PhoneCall):
    is_speaking = False
    is_tool_running = False

    async def pick_up(self) -> None:
        llm = Model(
            base_url=BASE_URL,
            api_key=KEY,
            default_headers={"Turnwise-Call": CALL_ID},
            settings=OpenAILLMService.Settings(model="clinic"),
        )
        context = LLMContext(tools=[turnwise_submit, end_call, transfer_call])
        turn_taking = LLMUserAggregatorParams(
            user_turn_strategies=EagerUserTurnStrategies(speculation_timeout=PATIENCE_SECONDS),
            user_turn_stop_timeout=PATIENCE_SECONDS,
        )
        history = LLMContextAggregatorPair(context, user_params=turn_taking)
        history.assistant().add_event_handler("on_after_process_frame", self.follow)
        self.worker = PipelineWorker(Pipeline([history.user(), llm, Voice(), history.assistant()]), enable_rtvi=False)
        runner = WorkerRunner()
        await runner.add_workers(self.worker)
        self.running = asyncio.create_task(runner.run())
        await self.worker.queue_frame(frames.LLMRunFrame())

    async def follow(self, _: FrameProcessor, frame: frames.Frame) -> None:
        match frame:
            case frames.FunctionCallsStartedFrame():
                self.is_tool_running = True
            case frames.LLMFullResponseEndFrame() if self.is_tool_running:
                self.is_tool_running = False
            case frames.LLMFullResponseEndFrame():
                self.caller_may_speak.set()
            case frames.InterruptionFrame():
                self.interrupted.set()
            case frames.EndFrame():
                self.end(str(frame.reason))

    async def begin_to_speak(self) -> None:
        if not self.is_speaking:
            self.is_speaking = True
            self.interrupted = asyncio.Event()
            await self.worker.queue_frame(frames.ProposedUserStartedSpeakingFrame())
            # Speech takes time, in which the history gets what was said of the reply.
            await self.interrupted.wait()

    async def guess(self, words: str) -> None:
        await self.begin_to_speak()
        await self.worker.queue_frame(frames.EagerTranscriptionFrame(words, "caller", time_now_iso8601()))

    async def say(self, words: str) -> None:
        await self.begin_to_speak()
        await self.worker.queue_frame(frames.TranscriptionFrame(words, "caller", time_now_iso8601()))
        await self.worker.queue_frame(frames.ProposedUserStoppedSpeakingFrame())
        self.is_speaking = False

    async def hang_up(self) -> None:
        await self.worker.cancel()
        await self.running


logger.remove()
logger.add(sys.stderr, level="WARNING")
call = PipecatCall()
asyncio.run(call.hold())
