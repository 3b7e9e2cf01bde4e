"""A script of the PreToolUse protocol: status 2 denies the call, and standard error says why."""

import json
import sys

path: str = json.load(sys.stdin)["tool_input"]["file_path"]
if path.endswith((".lock", "-lock.json")):
    print("Lock files are written by the package manager.", file=sys.stderr)
    sys.exit(2)
