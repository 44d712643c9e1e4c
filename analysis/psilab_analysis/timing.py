"""Says how times were obtained, wherever they show."""

import pandas as pd

from psilab_analysis import units

FIDELITIES = {
    "emulated": "Each party ran for real on its own Mininet host, and every byte crossed the link.",
    "replayed": "The protocol ran for real and was verified. Its trace then ran on Mininet, with real bytes.",
    "modelled": "The protocol ran for real and was verified. A model of the link then timed its trace.",
}


def fidelity(rows: pd.DataFrame) -> str:
    """Such as `emulated`, or `emulated (set-up modelled)`."""
    kinds = []
    for online, setup, compute in (
        rows[["fidelity", "setup_fidelity", "compute_method"]].drop_duplicates().values
    ):
        remarks = [f"set-up {setup}"] if setup not in ("", online) else []
        remarks += ["computing extrapolated"] if compute == "extrapolated" else []
        kinds.append(f"{online} ({', '.join(remarks)})" if remarks else online)
    return units.listed([kind for kind in dict.fromkeys(kinds) if kind]) or units.MISSING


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
