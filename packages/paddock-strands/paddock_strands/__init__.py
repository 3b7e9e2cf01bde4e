"""Paddock's supervision for a Strands agent: `Agent(..., interventions=[Paddock()])`."""

from .handler import Paddock

__all__ = ["Paddock"]
