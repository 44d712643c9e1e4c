"""Says how times were obtained, wherever they show."""

import pandas as pd

from psilab_analysis import labels, links
from psilab_records import units

EXTRAPOLATED = (
    "‡ From a run in which some computing was measured on part of the work or on one core, and scaled."
)
DOUBTFUL = "¶"
# The flags in a run's record that put its times in doubt.
DOUBTS = {
    "disturbed": "the machine was busy with other work, so the time may be too long",
    "outside_model": "the model of the network does not hold on the link",
}
FIDELITIES = {
    "real": "Each party ran on the machine that is named, and spoke TLS over the network between them.",
    "emulated": "Each party ran on its own Mininet host, and every byte crossed the link.",
    "replayed": "The protocol ran for real. Its trace then ran on Mininet, with real bytes.",
    "modelled": "The protocol ran for real. A model of the link then timed its trace.",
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
    """The signs that follow a time which is extrapolated or in doubt."""
    extrapolated = labels.is_time(column) and "extrapolated" in rows["compute_method"].tolist()
    return "‡" * bool(extrapolated) + doubt_mark(rows, column)


def in_doubt(rows: pd.DataFrame) -> "pd.Series[bool]":
    return rows[[flag for flag in DOUBTS if flag in rows]].any(axis="columns")


def doubts(rows: pd.DataFrame) -> list[str]:
    """Rows of hashing.csv have no such flags."""
    return [flag for flag in DOUBTS if flag in rows and rows[flag].to_numpy().any()]


def doubt_mark(rows: pd.DataFrame, column: str) -> str:
    return DOUBTFUL if labels.is_time(column) and doubts(rows) else ""


def doubt_notes(rows: pd.DataFrame) -> list[str]:
    causes = ", or ".join(DOUBTS[flag] for flag in doubts(rows))
    return [f"{DOUBTFUL} In doubt: {causes}."] if causes else []


def mark_notes(rows: pd.DataFrame) -> list[str]:
    """What ‡ means. `statement` says what ¶ does."""
    return [EXTRAPOLATED] if "‡" in mark(rows, "seconds") else []


def columns(rows: pd.DataFrame) -> dict[str, object]:
    """How the times of one point were obtained, for a CSV file."""
    words = ("machine", "fidelity", "setup_fidelity", "compute_method")
    found: dict[str, object] = {word: " ".join(rows[word].unique()) for word in words}
    return found | {"time_scale": rows["time_scale"].max(), "time_doubt": " ".join(doubts(rows))}


def scales(rows: pd.DataFrame) -> str:
    return units.span(
        rows["time_scale"], lambda value: units.number(round(value, 2) or float(f"{value:.1g}"))
    )


def in_brief(rows: pd.DataFrame) -> str:
    return f"{fidelity(rows)}, time scale {scales(rows)}"


def statement(rows: pd.DataFrame) -> str:
    """How the times of some runs were obtained, by network where that matters, and why any is in doubt."""
    ways: dict[str, list[str]] = {}
    for network, group in rows.groupby("network", sort=False):
        ways.setdefault(in_brief(group), []).append(str(network))
    if 1 < len(ways) <= 3:
        how = "; ".join(f"{way} on {links.listed(networks, 4)}" for way, networks in ways.items())
    else:
        how = in_brief(rows)
    names = machines(rows)
    sources = [f"They come from {units.listed(names)}."] if len(names) > 1 else []
    return " ".join([f"Times: {how}.", *sources, *doubt_notes(rows)])


def machines(rows: pd.DataFrame) -> list[str]:
    return [name for name in rows["machine"].unique() if name]
