"""An agent on the OpenAI Agents SDK. It reads OPENAI_API_KEY, and MODEL and OPENAI_BASE_URL if they are set."""

import asyncio
import json
import os
import sys
from typing import Any

import openai
from agents import Agent, Runner, SQLiteSession, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp


async def answer(turn: dict[str, Any], memory: SQLiteSession) -> dict[str, object]:
    # A new connection lists the tools anew, and they may differ from the last turn's.
    headers = {"Authorization": f"Bearer {turn['mcp']['token']}"}
    server = MCPServerStreamableHttp({"url": turn["mcp"]["url"], "headers": headers}, client_session_timeout_seconds=120)
    async with server:
        agent = Agent(name="worker", instructions=turn["system"], model=os.getenv("MODEL"), mcp_servers=[server])
        try:
            # The scenario's limits bound the loop.
            result = await Runner.run(agent, turn["message"], session=memory, max_turns=None)
        except openai.APIError as error:
            return {"provider_error": str(error)}
    usage = result.context_wrapper.usage
    return {
        "reply": result.final_output,
        "usage": {
            "requests": usage.requests,
            "input_tokens": usage.input_tokens,
            "cached_tokens": usage.input_tokens_details.cached_tokens,
            "output_tokens": usage.output_tokens,
        },
    }


async def main() -> None:
    set_tracing_disabled(True)
    memory = SQLiteSession("trial")  # in memory: each trial has a process of its own
    for line in sys.stdin:
        print(json.dumps(await answer(json.loads(line), memory)), flush=True)


asyncio.run(main())
