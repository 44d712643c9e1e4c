"""An experiment's runs as points: the repeats of one setting, timed in one way on one machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import pandas as pd

from psilab_analysis import grouping, labels
from psilab_analysis.annotations import computations
from psilab_analysis.results import Results
from psilab_records import units
from psilab_records.manifest import Experiment
from psilab_records.outcomes import Status

INSECURE, INSECURE_RING = " (insecure)", " (insecure ring)"
# The columns in which rivals must agree to be ranked.
JOB = (
    *("result", "large_size", "small_size", "item_width", "queries", "clients", "servers", "threads"),
    *("machine", "network", "bandwidth", "rtt"),
)
_MOST_EXAMPLES = 3
_MOST_NAMING_PARAMETERS = 5
STATUSES: tuple[str, ...] = get_args(Status)


@dataclass(frozen=True)
class Points:
    experiment: Experiment
    rows: pd.DataFrame
    keys: list[str]  # the columns that distinguish the points
    implied: Sequence[str] = ()  # further swept columns, which follow from the keys

    @cached_property
    def ok(self) -> pd.DataFrame:
        return only_ok(self.rows)

    @cached_property
    def variants(self) -> list[str]:
        return [key for key in self.keys if is_variant(self.rows, key)]

    @property
    def is_repeated(self) -> bool:
        return len(self.ok) > grouping.levels(self.ok, self.keys)

    @cached_property
    def each(self) -> list[grouping.Group]:
        return grouping.groups(self.rows, self.keys)

    def examples(self, runs: pd.DataFrame) -> list[grouping.Group]:
        """A few of these runs, each with its setting: all, or else the last of each of the first variants."""
        each = [runs.iloc[[index]] for index in range(len(runs))]
        if len(each) > _MOST_EXAMPLES:
            each = [group.tail(1) for _, group in grouping.groups(runs, self.variants)[:_MOST_EXAMPLES]]
        keys = [*self.variants, *(key for key in self.keys if key not in self.variants)]
        return [({key: run[key].iloc[0] for key in keys}, run) for run in each]


def points_of(results: Results, experiment: Experiment) -> Points:
    rows = marked(results.rows_of(experiment), results)
    # Texts are the same items for every protocol, however many bits it hashes them to.
    synthetic = [results.specs[run_id].computation.synthetic for run_id in rows["run_id"]]
    rows = rows.assign(item_width=rows["item_bits"].where(pd.Series(synthetic, rows.index, dtype=bool)))
    keys = grouping.varying(rows, experiment.swept)
    if insecure_names(rows) and "protocol" not in keys:
        keys.insert(0, "protocol")
    for column in ("protocol", "preset", "result", "large_size", "small_size", "network", "run_id"):
        if not grouping.determine(rows, keys, [column]):
            keys.append(column)
    if only_ok(rows)["machine"].nunique() > 1:
        keys.append("machine")
    for column in ("fidelity", "setup_fidelity"):
        if not grouping.determine(only_ok(rows), keys, [column]):
            keys.append(column)
    keys = list(dict.fromkeys(keys))
    implied = _implied(rows, keys)
    return Points(experiment, rows, [key for key in keys if key not in implied], implied)


def _implied(rows: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """Names are clearer without a long list of parameters, or a limit that only chose the fidelity."""
    parameters = [key for key in keys if key.startswith(labels.PARAMETER_GROUPS)]
    too_many = len(parameters) > _MOST_NAMING_PARAMETERS and "protocol" in keys
    unwanted = [key for key in keys if key == "model_above" or (too_many and key in parameters)]
    return unwanted if grouping.determine(rows, [key for key in keys if key not in unwanted], keys) else []


def contestants(points: Points) -> pd.DataFrame:
    """The runs that may be ranked, with the totals that older folders lack. Insecure ones do not compete."""
    rows = points.ok[points.ok["protocol"] == points.ok["protocol"].map(unmarked)]
    totals = {
        f"total_{cost}": rows[f"total_{cost}"].fillna(
            rows[f"setup_{cost}"] + rows["queries"] * rows[f"online_{cost}"]
        )
        for cost in ("seconds", "bytes")
    }
    return rows.assign(**totals).dropna(subset=list(totals))


def is_variant(rows: pd.DataFrame, key: str) -> bool:
    """Whether a key chooses between ways to do a job, rather than describing the job."""
    tuning = key.startswith((*labels.PARAMETER_GROUPS, "fanout")) and not grouping.is_numeric(rows, key)
    return tuning or key in ("protocol", "preset", "topology")


def marked(rows: pd.DataFrame, results: Results) -> pd.DataFrame:
    """The rows, with a warning in each insecure protocol's name, so that it goes wherever the name does."""
    names = rows["protocol"]
    on_ring = names.where(rows["security_bits"] != 0, names + INSECURE_RING)
    return rows.assign(protocol=on_ring.where(~names.isin(results.insecure()), names + INSECURE))


def unmarked(name: str) -> str:
    return name.removesuffix(INSECURE).removesuffix(INSECURE_RING)


def insecure_names(rows: pd.DataFrame) -> list[str]:
    return [
        unmarked(name) + (" on a ring too small to protect anything" if name.endswith(INSECURE_RING) else "")
        for name in rows["protocol"].unique()
        if name != unmarked(name)
    ]


def insecure_warning(rows: pd.DataFrame) -> str:
    names = insecure_names(rows)
    return f"Insecure, for comparison only: {units.listed(names)}." if names else ""


def only_ok(rows: pd.DataFrame) -> pd.DataFrame:
    """A wrong or failed run's costs mean nothing, and never enter a table or a plot."""
    return rows[rows["status"] == "ok"]


def tally(rows: pd.DataFrame) -> str:
    """Such as `5 ok, 1 failed`. A run that was timed on several links counts once."""
    counts = computations(rows)["status"].value_counts()
    order = dict.fromkeys([*STATUSES, *counts.index])
    return ", ".join(f"{counts[status]:,} {status}" for status in order if status in counts) or "none"
