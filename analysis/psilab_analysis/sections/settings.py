"""An experiment's parameters and guarantees: a list of those that its runs share, and tables of the rest."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from psilab_analysis import grouping, labels, units
from psilab_analysis.document import Block, Facts, Heading, Paragraph, Table
from psilab_analysis.points import INSECURE, Points
from psilab_analysis.results import Results

_COLUMNS = (
    *("protocol", "preset", "large_size", "small_size", "item_bits", "queries", "servers", "threads"),
    *("network", "bandwidth", "rtt"),
)
_MOST_NOTES = 6

Describe = Callable[[Mapping[str, Any]], dict[str, str]]


def settings_blocks(results: Results, points: Points) -> list[Block]:
    def parameters(run: Mapping[str, Any]) -> dict[str, str]:
        values = {column: run[column] for column in _COLUMNS if column in run} | results.parameters(
            run["run_id"]
        )
        if values.get("servers") == 1:
            del values["servers"]
        return {
            labels.label(key): labels.show(key, value)
            for key, value in values.items()
            if key not in points.keys and (key == "bandwidth" or not labels.is_empty(value))
        }

    notes = dict.fromkeys(
        str(note)
        for run_id in points.rows["run_id"].unique()
        for note in results.settings.get(run_id, {}).get("notes") or []
        if note not in points.experiment.notes
    )
    blocks = _shared_and_varying(points, "Parameters", parameters)
    blocks += [Paragraph(note, "muted") for note in list(notes)[:_MOST_NOTES]]
    if len(notes) > _MOST_NOTES:
        blocks.append(Paragraph("More notes are in each run's run.yaml.", "muted"))
    return blocks + _shared_and_varying(points, "Guarantees", _guarantees)


def _guarantees(run: Mapping[str, Any]) -> dict[str, str]:
    def bits(value: float) -> str:
        return "" if math.isnan(value) else f"{math.floor(value)} bits"

    bound = run["error_bound_log2"]
    stated = {
        "Security": "none (insecure)" if run["protocol"].endswith(INSECURE) else bits(run["security_bits"]),
        "Circuit privacy": run["circuit_privacy"],
        "Flooding": bits(run["flooding_bits"]) if run["flooding_bits"] > 0 else "",
        "Chance of an error": "" if math.isnan(bound) else f"at most {units.power_of_two(bound)}",
    }
    if stated["Circuit privacy"]:
        stated["Flooding"] = stated["Flooding"] or "none"
    return {name: text for name, text in stated.items() if text}


def _shared_and_varying(points: Points, title: str, describe: Describe) -> list[Block]:
    # A skipped run was never resolved, and would blur what the others share.
    ran = points.rows[points.rows["status"] != "skipped"]
    runs = (ran if len(ran) else points.rows).drop_duplicates(points.keys or ["experiment"])
    described = pd.DataFrame([describe(dict(run)) for _, run in runs.iterrows()], index=runs.index)
    if described.columns.empty:
        return []
    described = described.fillna(units.MISSING)
    varying = grouping.varying(described, list(described.columns))
    shared = [(name, described[name].iloc[0]) for name in described.columns if name not in varying]
    both = pd.concat([runs[points.keys], described[varying]], axis="columns")
    # What follows from the same keys shares a table, so that no table is the whole sweep over again.
    tables: dict[tuple[str, ...], list[str]] = {}
    needs = {name: tuple(grouping.fewest(both, points.keys, [name])) for name in varying}
    for name in varying:
        widest = max((keys for keys in needs.values() if set(keys) >= set(needs[name])), key=len)
        tables.setdefault(widest, []).append(name)
    blocks: list[Block] = [Heading(title), Facts(shared, 4 if len(shared) == 4 else 3)]
    for keys, names in tables.items():
        rows = [
            [labels.show(column, value) for column, value in zip([*keys, *names], row, strict=True)]
            for row in both[[*keys, *names]].drop_duplicates().itertuples(index=False)
        ]
        blocks.append(Table("", "", [[*map(labels.label, keys), *names]], rows, keys=len(keys)))
    return blocks
