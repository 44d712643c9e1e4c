"""Where an experiment's time and bytes go, step by step."""

from collections import Counter

import pandas as pd

from psilab_analysis import grouping, labels, timing
from psilab_analysis.document import Block, Cell, Row, Table
from psilab_analysis.points import Points, only_ok
from psilab_analysis.results import Results
from psilab_records import units

_METRICS = ["compute_seconds", "wait_seconds", "cpu_seconds", "bytes_sent"]
_PHASES = {"setup": "Set-up", "online": "One query"}
_STEP = ["phase", "party", "step"]
_MANY = ("server", "owner")  # roles with one party a server, shown as their mean
_MOST_SHOWN = 3


def steps_blocks(results: Results, points: Points) -> list[Block]:
    steps = _medians(results.measurements, points)
    if steps.empty:
        return []
    shown = _examples(points, set(steps["point"]))
    header: list[Row] = [["Phase", "Party", "Step", *["Time", "Sent"] * len(shown)]]
    runs = pd.concat([group for _, group in shown.values()])
    if points.variants:
        titles = [
            labels.nickname({key: values[key] for key in points.variants}) for values, _ in shown.values()
        ]
        header.insert(0, ["", "", "", *(Cell(title, span=2) for title in titles)])
    settings = {
        key: _one_or_all(key, [values[key] for values, _ in shown.values()])
        for key in points.keys
        if key not in points.variants
    }
    shared = labels.phrase(settings)
    caption = "Computing time and bytes sent, by step" + (f", for {shared}." if shared else ".")
    rows: list[Row] = []
    rules = []
    for phase, title in _PHASES.items():
        rules.append(len(rows))
        part = steps[(steps["phase"] == phase) & steps["point"].isin(list(shown))]
        lines = _phase_rows(part, phase, {number: group for number, (_, group) in shown.items()})
        rows += [["" if index else title, *line] for index, line in enumerate(lines)]
    note = (
        "Bars show each step's share of its phase. A party waits for its peer and for the link. Parties may "
        "compute at the same time, so a phase can take less than the sum of its steps. "
        + timing.statement(runs)
        + (" The CSV file has every setting." if len(shown) < len(points.each) else "")
    )
    name = f"{points.experiment.name}-steps"
    table = Table(name, caption, header, rows, steps.drop(columns="point"), 3, [note], rules)
    return [table]


def _one_or_all(key: str, values: list[object]) -> object:
    """One for each column, where they differ."""
    shown = [labels.show(key, value) for value in values]
    return values[0] if len(set(shown)) == 1 else " / ".join(shown)


def _medians(measurements: pd.DataFrame, points: Points) -> pd.DataFrame:
    """One row a point and step: the median over the repeats, with online steps as the mean of one query."""
    point = pd.Series(
        {index: number for number, (_, group) in enumerate(points.each) for index in group.index}
    )
    # A program is seen from outside, and so has no steps.
    own = points.ok[points.ok["error_bound_basis"] != "claimed"]
    runs = own[["run_id", "repeat", "queries", "servers"]].assign(point=point)
    values = measurements.merge(runs, on=["run_id", "repeat"])
    if values.empty:
        return values
    values["value"] /= values["queries"].where(values["phase"] == "online").fillna(1).clip(lower=1)
    values["value"] /= values["servers"].where(values["party"].isin(_MANY)).fillna(1)
    for metric in _METRICS:
        values[metric] = values["value"].where(values["metric"] == metric, 0)
    totals = values.groupby(["point", *_STEP, "run_id", "repeat"], sort=False)[_METRICS].sum()
    medians = totals.groupby(["point", *_STEP], sort=False).median().reset_index()
    described = list(dict.fromkeys([*points.keys, "machine", "fidelity", "setup_fidelity", "time_scale"]))
    settings = points.ok[described].assign(point=point).drop_duplicates("point")
    doubts = {number: " ".join(timing.doubts(group)) for number, (_, group) in enumerate(points.each)}
    return settings.assign(time_doubt=settings["point"].map(doubts)).merge(medians, on="point")


def _examples(points: Points, measured: set[int]) -> dict[int, grouping.Group]:
    """Each of the first few variants, on the job that most others did too. Later jobs tend to be larger."""
    jobs: dict[int, str] = {}
    of_variant: dict[str, list[int]] = {}
    for number in sorted(measured):
        values = points.each[number][0]
        jobs[number] = labels.phrase({key: values[key] for key in values if key not in points.variants})
        of_variant.setdefault(labels.phrase({key: values[key] for key in points.variants}), []).append(number)
    shared = Counter(jobs.values())
    best = [
        max(numbers, key=lambda number: (shared[jobs[number]], number)) for numbers in of_variant.values()
    ]
    chosen = {number: points.each[number] for number in best[:_MOST_SHOWN]}
    return {number: (values, only_ok(group)) for number, (values, group) in chosen.items()}


def _phase_rows(steps: pd.DataFrame, phase: str, runs: dict[int, pd.DataFrame]) -> list[Row]:
    totals = steps.groupby("point")[["compute_seconds", "bytes_sent"]].sum()

    def cell(part: pd.DataFrame, point: int, metric: str) -> Cell:
        value = part.loc[part["point"] == point, metric].sum()
        if not value:
            return Cell("")
        time = units.seconds(value) + timing.doubt_mark(runs[point], metric)
        if metric == "wait_seconds":
            return Cell(time, tone="muted")
        text = units.size(value) if metric == "bytes_sent" else time
        return Cell(text, bar=float(value / totals[metric][point]))

    rows: list[Row] = []
    for party, own in steps.groupby("party", sort=False):
        busy = own[(own["compute_seconds"] > 0) | (own["bytes_sent"] > 0)]
        if busy.empty:
            continue
        lines: list[Row] = [
            [str(step), *(cell(part, point, metric) for point in runs for metric in totals.columns)]
            for step, part in busy.groupby("step", sort=False)
        ]
        waits = [each for point in runs for each in (cell(own, point, "wait_seconds"), Cell(""))]
        lines.append([Cell("waiting", tone="muted"), *waits])
        name = f"mean {party!s}" if party in _MANY else str(party)
        rows += [["" if index else name, *line] for index, line in enumerate(lines)]
    costs = (f"{phase}_seconds", f"{phase}_bytes")
    whole = [
        labels.show(cost, group[cost].median()) + timing.doubt_mark(group, cost)
        for group in runs.values()
        for cost in costs
    ]
    return [*rows, [Cell("From start to end", span=2), *whole]]
