import unittest
from datetime import date

from dates import parse_date


class ParseDate(unittest.TestCase):
    def test_iso(self):
        self.assertEqual(parse_date("2026-12-25"), date(2026, 12, 25))

    def test_day_first_with_dots(self):
        self.assertEqual(parse_date("25.12.2026"), date(2026, 12, 25))
