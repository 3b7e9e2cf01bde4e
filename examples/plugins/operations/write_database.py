"""Runs in the sandbox, with the call's arguments as JSON on its input."""

import json
import sqlite3
import sys

arguments: dict = json.load(sys.stdin)
with sqlite3.connect("app.db") as database:
    database.execute("CREATE TABLE IF NOT EXISTS settings (key TEXT PRIMARY KEY, value TEXT)")
    database.execute("REPLACE INTO settings VALUES (:key, :value)", arguments)
print(f"Stored {arguments['key']}.")
