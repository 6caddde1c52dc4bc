"""Chainlit with the Anthropic SDK, with no database and no sign-in."""

import os

import chainlit
from anthropic import AsyncAnthropic

claude = AsyncAnthropic(api_key="none", base_url=os.environ["MODEL_URL"], open_telemetry=False)


@chainlit.on_message
async def answer(question):
    shown = chainlit.Message("")
    turn = {"role": "user", "content": question.content}
    # Raw events: the SDK's `text_stream` would cost Chainlit more.
    events = await claude.messages.create(
        model="claude-sonnet-5-5", max_tokens=16000, messages=[turn], stream=True
    )
    async for event in events:
        if event.type == "content_block_delta":
            await shown.stream_token(event.delta.text)
    await shown.send()
