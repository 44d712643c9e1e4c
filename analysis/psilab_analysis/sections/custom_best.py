"""Which cells of a table are the best of those that did the same job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from psilab_analysis import labels
from psilab_analysis.points import insecure_names

Place = TypeVar("Place")

# What a job is, whether or not the table shows it. A protocol chooses its item width unless the study does.
_JOB = (
    *("result", "large_size", "small_size", "queries", "clients", "servers", "threads", "network"),
    *("bandwidth", "rtt", "kind", "method", "items", "failure_bits"),
)
# Ways to do a job, of protocol runs and of hashing experiments.
_WAYS = (
    *("experiment", "protocol", "preset", "topology", "fanout", "objective"),
    *(
        "functions",
        "tables",
        "stash",
        "insertion",
        "max_evictions",
        "family",
        "bucket_size",
        "fingerprint_bits",
    ),
)


@dataclass(frozen=True)
class Rival:
    """A cell that has a number."""

    column: str
    runs: pd.DataFrame
    value: float
    shown: str


def winners(cells: Mapping[Place, Rival], best: str, varied: Sequence[str]) -> tuple[list[Place], str]:
    """The cells to set in bold, and the note that says so. `varied` are the keys shown or swept."""
    job = [*_JOB, *(key for key in varied if not _is_way(key))]
    contests: dict[object, list[Place]] = {}
    insecure = False
    for place, cell in cells.items():
        runs = cell.runs[cell.runs[cell.column].notna()]
        if "protocol" in runs and insecure_names(runs):
            insecure = True
            continue
        keys = [key for key in dict.fromkeys(job) if key in runs and key != cell.column]
        jobs = frozenset(map(repr, runs[keys].itertuples(index=False, name=None)))
        contests.setdefault((cell.column, jobs), []).append(place)
    found: list[Place] = []
    widths_differ = False
    for places in contests.values():
        top = (min if best == "min" else max)((cells[place] for place in places), key=lambda cell: cell.value)
        # Values that read the same share the win, unless that leaves nobody beaten.
        equal = [place for place in places if cells[place].shown == top.shown]
        if len(equal) < len(places):
            found += equal
            widths = {bits for place in places for bits in cells[place].runs.get("item_bits", ())}
            widths_differ |= len(widths) > 1
    alike = "for the same job" + (" (result, sizes, threads and link)" if _of_runs(cells) else "")
    if not found:
        return [], f"Nothing is in bold, since no value beats a rival's {alike}."
    sentences = [
        f"Bold is the {'least' if best == 'min' else 'greatest'} among rivals {alike}.",
        "Insecure runs do not compete." if insecure else "",
        f"The rivals differ in {labels.lower_label('item_bits')}." if widths_differ else "",
    ]
    return found, " ".join(filter(None, sentences))


def _is_way(key: str) -> bool:
    return key in _WAYS or (key.startswith(labels.PARAMETER_GROUPS) and key != "options.updates")


def _of_runs(cells: Mapping[Place, Rival]) -> bool:
    return any("protocol" in cell.runs for cell in cells.values())
