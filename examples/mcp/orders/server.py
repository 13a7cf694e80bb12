"""Serves the functions of shop.py over MCP: on standard input and output, or on the port that is given."""

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import shop
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_reasons(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The SDK hides the message of any other exception than a ToolError from the agent."""

    @functools.wraps(function)
    def tool(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except shop.ShopError as error:
            raise ToolError(str(error)) from error

    return tool


server = MCPServer("shop")
server.add_tool(with_reasons(shop.find_orders), annotations=ToolAnnotations(read_only_hint=True))
server.add_tool(with_reasons(shop.refund))

if __name__ == "__main__":
    if len(sys.argv) > 1:
        server.run("streamable-http", port=int(sys.argv[1]))
    else:
        server.run()
