"""Reads the results that psilab publishes."""

from pathlib import Path

import pandas as pd

REFERENCE = Path(__file__).parents[2] / "results" / "reference"
PAPERS = ["cm25", "clr17", "ra18", "tclz23", "dopsi26"]


def table(study, name):
    return pd.read_csv(REFERENCE / study / f"{name}.csv")
