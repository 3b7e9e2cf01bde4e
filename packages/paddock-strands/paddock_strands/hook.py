"""One event's way through `paddock hook strands`."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Reply:
    """What Paddock says of an event. A failure is a denial."""

    denial: str | None = None
    is_allowed: bool = False
    changed_input: object = None
    changed_output: str | None = None
    news: str | None = None


async def ask(command: Sequence[str], event: Mapping[str, object]) -> Reply:
    try:
        output = json.loads(await _run(command, event) or "{}").get("hookSpecificOutput", {})
    except (OSError, ValueError, RuntimeError) as error:
        return Reply(denial=str(error))
    return Reply(
        denial=output.get("permissionDecisionReason"),
        is_allowed=output.get("permissionDecision") == "allow",
        changed_input=output.get("updatedInput"),
        changed_output=output.get("updatedToolOutput"),
        news=output.get("additionalContext"),
    )


async def _run(command: Sequence[str], event: Mapping[str, object]) -> bytes:
    text = json.dumps(event, default=str).encode()
    pipe = asyncio.subprocess.PIPE
    hook = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe)
    try:
        output, errors = await hook.communicate(text)
    except asyncio.CancelledError:
        # Paddock then takes its question back.
        hook.kill()
        raise
    if hook.returncode != 0:
        raise RuntimeError(errors.decode(errors="replace").strip() or "Paddock did not answer.")
    return output
