"""The least that speaks the Agent Client Protocol.

Of its prompt's lines, it asks before it runs one that starts with `$`, and runs one that starts
with `!` unasked. Its answer is their output.
"""

import json
import subprocess
import sys


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, **fields):
    fields["sessionUpdate"] = kind
    send(method="session/update", params={"sessionId": "only", "update": fields})


def is_allowed(call, command):
    kinds = ["allow_always", "allow_once", "reject_once"]
    request = {
        "sessionId": "only",
        "toolCall": {"toolCallId": call, "kind": "execute", "rawInput": {"command": command}},
        "options": [{"optionId": kind, "name": kind, "kind": kind} for kind in kinds],
    }
    send(id=call, method="session/request_permission", params=request)
    return json.loads(input())["result"]["outcome"].get("optionId") == "allow_once"


def work(prompt):
    said = ""
    for number, line in enumerate("\n".join(block["text"] for block in prompt).splitlines()):
        call, command = f"call-{number}", line[1:].strip()
        if line.startswith("!") or (line.startswith("$") and is_allowed(call, command)):
            output = subprocess.getoutput(f"exec </dev/null; {command}")
            update("tool_call_update", toolCallId=call, status="completed", rawOutput=output)
            said += output
    update("agent_message_chunk", content={"type": "text", "text": said})


for message in map(json.loads, sys.stdin):
    if message["method"] == "session/prompt":
        work(message["params"]["prompt"])
    results = {
        "initialize": {"protocolVersion": 1},
        "session/new": {"sessionId": "only"},
        "session/prompt": {"stopReason": "end_turn"},
    }
    send(id=message["id"], result=results[message["method"]])
