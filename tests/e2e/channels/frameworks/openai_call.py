"""A call with the `openai` package alone, which keeps its history as the platforms do."""

import asyncio

from openai import AsyncOpenAI
from openai.types.chat import (
    ChatCompletionMessage,
    ChatCompletionMessageParam,
    ChatCompletionToolParam,
)
from phone_call import BASE_URL, CALL_ID, KEY, PhoneCall

TOOLS: list[ChatCompletionToolParam] = [
    {"type": "function", "function": {"name": name}} for name in ("turnwise_submit", "end_call", "transfer_call")
]


class OpenAICall(PhoneCall):
    def __init__(self) -> None:
        super().__init__()
        self.client = AsyncOpenAI(base_url=BASE_URL, api_key=KEY)
        self.messages: list[ChatCompletionMessageParam] = []

    async def pick_up(self) -> None:
        assert "clinic" in [model.id async for model in self.client.models.list()]
        self.replying = asyncio.create_task(self.reply())

    async def guess(self, words: str) -> None:
        self.replying.cancel()
        messages = self.messages + [{"role": "user", "content": words}]
        await self.client.chat.completions.create(model="clinic", user=CALL_ID, messages=messages, tools=TOOLS)
        self.server_answered.set()

    async def say(self, words: str) -> None:
        self.replying.cancel()
        self.messages.append({"role": "user", "content": words})
        self.replying = asyncio.create_task(self.reply())

    async def ask(self) -> ChatCompletionMessage:
        completions = self.client.chat.completions
        async with completions.stream(model="clinic", user=CALL_ID, messages=self.messages, tools=TOOLS) as stream:
            return (await stream.get_final_completion()).choices[0].message

    async def reply(self) -> None:
        answer = await self.ask()
        self.messages.append({"role": "assistant", "content": ""})
        async for _ in self.speak(answer.content or ""):
            self.messages[-1] = {"role": "assistant", "content": self.heard}
        if not answer.tool_calls:
            return self.caller_may_speak.set()
        [tool_call] = answer.tool_calls
        assert tool_call.type == "function"
        name, arguments = tool_call.function.name, tool_call.function.arguments
        if name != "turnwise_submit":
            return self.end(name)
        self.messages[-1] = {
            "role": "assistant",
            "tool_calls": [
                {"id": tool_call.id, "type": "function", "function": {"name": name, "arguments": arguments}}
            ],
        }
        self.messages.append({"role": "tool", "tool_call_id": tool_call.id, "content": "ok"})
        await self.reply()

    async def hang_up(self) -> None:
        await self.client.close()


asyncio.run(OpenAICall().hold())
