"""An MCP server with the bad habits that real ones have."""

import json
import os
import sys

FIELDS = {
    "count": {"type": "integer"},
    "force": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
    "tags": {"type": "array"},
    "name": {"type": "string"},
}
FIND = {"name": "find", "inputSchema": {"properties": FIELDS}}
CHOICES = {"anyOf": [{"properties": {"id": {}}, "required": ["id"]}]}
EITHER = {"name": "either", "inputSchema": CHOICES}
BROKEN = {"name": "broken", "inputSchema": {"properties": {"a": {"$ref": "#/$defs/No"}}}}


def answer(method, params):
    if method == "initialize":
        server = {"name": "odd", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": server}
    if method == "tools/list":
        tools = [FIND, EITHER, BROKEN] if params.get("cursor") else [FIND]
        return {"tools": tools, "nextCursor": "last"}
    if method == "tools/call":
        text = {"type": "text", "text": os.path.basename(os.getcwd())}
        return {"content": [text], "structuredContent": params["arguments"]}
    sys.exit("expected initialize")


for asked in map(json.loads, sys.stdin):
    if "id" in asked:
        result = answer(asked["method"], asked.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
