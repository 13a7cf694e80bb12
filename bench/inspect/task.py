"""The bench's work as an Inspect task. Its tools look their results up."""

import json
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import Tool, ToolDef, ToolParams


def canned(function: dict[str, Any], result: str) -> Tool:
    async def execute(**kwargs: Any) -> str:  # noqa: ANN401 - only this form takes any arguments
        return result

    parameters = ToolParams.model_validate(function["parameters"])
    for name, parameter in parameters.properties.items():
        # Inspect refuses a parameter that has no description.
        parameter.description = parameter.description or name
    return ToolDef(execute, name=function["name"], description=function["description"], parameters=parameters).as_tool()


@task
def bench() -> Task:
    transcript = json.loads(Path("transcript.json").read_text(encoding="utf-8"))
    functions = [tool["function"] for tool in transcript["tools"]]
    tools = [canned(function, transcript["results"][function["name"]]) for function in functions]
    return Task(
        dataset=[Sample(input=transcript["user"], target=transcript["target"])],
        solver=[system_message(transcript["system"]), use_tools(tools), generate()],
        scorer=includes(),
    )
