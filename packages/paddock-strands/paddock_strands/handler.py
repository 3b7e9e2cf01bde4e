"""Strands' events as those of a command hook."""

import json
import os
import uuid
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from strands import Agent
from strands.hooks import (
    AfterInvocationEvent,
    AfterModelCallEvent,
    AfterToolCallEvent,
    BeforeInvocationEvent,
    BeforeToolCallEvent,
)
from strands.interventions import Deny, InterventionHandler, OnError, Proceed, Transform
from strands.types.tools import ToolResult, ToolResultContent, ToolUse

from .hook import Reply, ask

A_DAY = 86_400


class Paddock(InterventionHandler):
    """Has Paddock judge and record each tool call. Each agent's conversation is one run.

    List it last, since a later handler could change a call that Paddock has allowed.

    `policies` are presets or Cedar files, in place of the folder's own. `command` is the `paddock`
    program. A call that nobody has answered after `wait_seconds` is denied.
    """

    def __init__(
        self, *, policies: Sequence[str] = (), command: str = "paddock", wait_seconds: int = A_DAY
    ) -> None:
        self._command = [command, "hook", "strands", f"--wait={wait_seconds}"]
        self._command += [f"--policy={policy}" for policy in policies]
        self._conversations: WeakKeyDictionary[Agent, str] = WeakKeyDictionary()

    @property
    def name(self) -> str:
        return "paddock"

    @property
    def on_error(self) -> OnError:
        return "deny"

    async def before_invocation(self, event: BeforeInvocationEvent, **_: object) -> Proceed | Deny:
        blocks = [block for message in event.messages or [] for block in message["content"]]
        prompt = "\n".join(block["text"] for block in blocks if "text" in block)
        reply = await self._tell(event.agent, "UserPromptSubmit", prompt=prompt)
        return Proceed() if reply.denial is None else _denial(reply)

    async def before_tool_call(
        self, event: BeforeToolCallEvent, **_: object
    ) -> Proceed | Deny | Transform:
        reply = await self._tell(event.agent, "PreToolUse", **_fields_of(event.tool_use))
        if not reply.is_allowed:
            return _denial(reply)
        if reply.changed_input is None:
            return Proceed()
        changed: ToolUse = {**event.tool_use, "input": reply.changed_input}
        return Transform(apply=lambda same: setattr(same, "tool_use", changed))

    async def after_tool_call(self, event: AfterToolCallEvent, **_: object) -> Proceed | Transform:
        if event.cancel_message is not None:
            return Proceed()
        content = event.result["content"]
        text = "\n".join(_text_of(block) for block in content if _is_text(block))
        name = "PostToolUse" if event.result["status"] == "success" else "PostToolUseFailure"
        fields = {**_fields_of(event.tool_use), "tool_response": text, "error": text}
        reply = await self._tell(event.agent, name, **fields)
        if reply.denial is not None:
            content = [{"text": f"The call has run, but its result was withheld. {reply.denial}"}]
        elif reply.changed_output is not None:
            others = [block for block in content if not _is_text(block)]
            content = [{"text": reply.changed_output}, *others]
        if reply.news:
            content = [*content, {"text": reply.news}]
        result: ToolResult = {**event.result, "content": content}
        return Transform(apply=lambda same: setattr(same, "result", result))

    async def after_model_call(self, event: AfterModelCallEvent, **_: object) -> Proceed:
        message = event.stop_response.message if event.stop_response else None
        usage = message.get("metadata", {}).get("usage") if message else None
        if usage:
            tokens = {
                # Some providers count the cache in the input, and all do in the total.
                "input_tokens": max(
                    usage["inputTokens"], usage["totalTokens"] - usage["outputTokens"]
                ),
                "cached_input_tokens": usage.get("cacheReadInputTokens", 0),
                "cache_write_input_tokens": usage.get("cacheWriteInputTokens", 0),
                "output_tokens": usage["outputTokens"],
            }
            model = event.agent.model.get_config().get("model_id", "unknown")
            await self._tell(event.agent, "PostModelRequest", model=model, token_usage=tokens)
        return Proceed()

    async def _after_invocation(self, event: AfterInvocationEvent) -> None:
        if event.result is None:
            await self._tell(event.agent, "StopFailure", error="the invocation gave no result")
        else:
            await self._tell(event.agent, "Stop", last_assistant_message=str(event.result))

    async def _tell(self, agent: Agent, name: str, **fields: object) -> Reply:
        if agent not in self._conversations:
            self._conversations[agent] = str(uuid.uuid4())
            # A handler hears nothing of an invocation's end.
            agent.hooks.add_callback(AfterInvocationEvent, self._after_invocation)
        conversation = {"session_id": self._conversations[agent], "cwd": os.getcwd()}
        return await ask(self._command, {"hook_event_name": name, **conversation, **fields})


def _fields_of(call: ToolUse) -> dict[str, object]:
    return {
        "tool_name": call["name"],
        "tool_input": call["input"],
        "tool_use_id": call["toolUseId"],
    }


def _denial(reply: Reply) -> Deny:
    # Strands puts the same word in front.
    return Deny(reason=(reply.denial or "Paddock gave no verdict.").removeprefix("DENIED: "))


def _is_text(block: ToolResultContent) -> bool:
    return "text" in block or "json" in block


def _text_of(block: ToolResultContent) -> str:
    return block["text"] if "text" in block else json.dumps(block["json"], default=str)
