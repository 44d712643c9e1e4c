"""Reads the published figures that ship in `data/`."""

from pathlib import Path

import pandas as pd

from psilab_analysis.csvfiles import read_csv

_WORDS = ("source", "protocol", "preset", "variant", "network", "phase", "metric", "unit", "note")


def published(name: str) -> pd.DataFrame:
    """One published table, such as `cm25-table4`, with one value a row."""
    path = Path(__file__).parent / "data" / f"{name}.csv"
    header = path.read_text(encoding="utf-8").partition("\n")[0].split(",")
    return read_csv(path, [column for column in header if column in _WORDS], ("value",))
