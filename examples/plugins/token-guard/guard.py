"""Runs on your computer, with the event as JSON on its input. Printing nothing lets the run go on."""

import json
import os
import sys
from pathlib import Path

event: dict = json.load(sys.stdin)
state = Path(os.environ["PADDOCK_STATE"])
tokens: int = event["usage"]["input_tokens"] + event["usage"]["output_tokens"]

if event["event"] == "before_invocation":
    (state / "start").write_text(str(tokens))
else:
    used, limit = tokens - int((state / "start").read_text()), int((state / "limit").read_text())
    if used > limit:
        print(json.dumps({"verdict": "abort", "reason": f"{used} tokens are more than {limit}."}))
