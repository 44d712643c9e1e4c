"""Says how times were obtained, wherever they show."""

import pandas as pd

from psilab_analysis import labels, units

EXTRAPOLATED = "‡ From a run in which some computing was measured on part of the work, and scaled up."
FIDELITIES = {
    "emulated": "Each party ran for real on its own Mininet host, and every byte crossed the link.",
    "replayed": "The protocol ran for real and was verified. Its trace then ran on Mininet, with real bytes.",
    "modelled": "The protocol ran for real and was verified. A model of the link then timed its trace.",
}


def fidelity(rows: pd.DataFrame) -> str:
    """Such as `emulated`, or `replayed (set-up modelled)`."""
    remarks = [of_setup(rows)]
    if (extrapolated := rows["compute_method"] == "extrapolated").any():
        remarks.append(f"computing {'' if extrapolated.all() else 'partly '}extrapolated")
    kinds = units.listed([kind for kind in rows["fidelity"].unique() if kind]) or units.MISSING
    return f"{kinds} ({', '.join(filter(None, remarks))})" if any(remarks) else kinds


def of_setup(rows: pd.DataFrame) -> str:
    """The set-up's fidelity, where it is not the queries'."""
    kinds = rows.loc[rows["setup_fidelity"] != rows["fidelity"], "setup_fidelity"]
    return f"set-up {units.listed(list(kinds.unique()))}" if kinds.any() else ""


def mark(rows: pd.DataFrame, column: str) -> str:
    """The sign that follows an extrapolated time."""
    return "‡" if labels.is_time(column) and (rows["compute_method"] == "extrapolated").any() else ""


def mark_notes(rows: pd.DataFrame) -> list[str]:
    return [EXTRAPOLATED] if mark(rows, "seconds") else []


def columns(rows: pd.DataFrame) -> dict[str, object]:
    """How the times of one point were obtained, for a CSV file."""
    words = ("machine", "fidelity", "setup_fidelity", "compute_method")
    return {word: " ".join(rows[word].unique()) for word in words} | {"time_scale": rows["time_scale"].max()}


def scales(rows: pd.DataFrame) -> str:
    return units.span(rows["time_scale"], lambda value: units.number(round(value, 2)))


def in_brief(rows: pd.DataFrame) -> str:
    return f"{fidelity(rows)}, time scale {scales(rows)}"


def statement(rows: pd.DataFrame) -> str:
    """One sentence on the times of some runs, by network where that matters."""
    ways: dict[str, list[str]] = {}
    for network, group in rows.groupby("network", sort=False):
        ways.setdefault(in_brief(group), []).append(str(network))
    if 1 < len(ways) <= 3:
        how = "; ".join(f"{way} on {units.listed(networks, 4)}" for way, networks in ways.items())
    else:
        how = in_brief(rows)
    names = machines(rows)
    return f"Times: {how}." + (f" They come from {units.listed(names)}." if len(names) > 1 else "")


def machines(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows["machine"].unique() if name]
