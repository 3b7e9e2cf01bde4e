"""A user's Strands program, with Paddock added. Usage: strands_agent.py MODEL_URL PROMPT"""

import subprocess
import sys
from pathlib import Path

from paddock_strands import Paddock
from strands import Agent, tool
from strands.models.openai import OpenAIModel


@tool
def shell(command: str) -> str:
    """Runs a shell line."""
    return subprocess.getoutput(command)


@tool
def file_write(path: str, content: str) -> str:
    """Writes a file."""
    Path(path).write_text(content)
    return "Written."


model = OpenAIModel(client_args={"base_url": sys.argv[1], "api_key": "none"}, model_id="scripted")
Agent(model=model, tools=[shell, file_write], interventions=[Paddock()])(sys.argv[2])
