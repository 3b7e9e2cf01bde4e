"""Reads the dates that customers type on invoices."""

from datetime import date


def parse_date(text: str) -> date:
    """Read a date written as 2026-12-25."""
    year, month, day = text.split("-")
    return date(int(year), int(month), int(day))
