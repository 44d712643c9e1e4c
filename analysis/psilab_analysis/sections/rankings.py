"""Who was quickest and who sent least, wherever rivals did the same job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from psilab_analysis import grouping, labels, timing
from psilab_analysis.document import Cell, Paragraph, Row, Table
from psilab_analysis.points import JOB, Points, contestants
from psilab_records import units

_MEASURES = {
    "total_seconds": "Quickest in all",
    "online_seconds": "Quickest query",
    "total_bytes": "Least traffic in all",
}
_CHOICES = ("protocol", "preset", "topology", "fanout", *labels.PARAMETER_GROUPS)
# A smaller lead names no winner. Bytes hardly vary, but a time that was taken once may.
_LEAST_LEAD, _LEAST_LEAD_OF_ONE_TIME = 1.01, 1.1
_MOST_SHOWN, _MOST_NAMED = 6, 4
_NOTE = (
    "“In all” is the set-up and all queries. Rivals had the same result, sizes, item width, threads, link "
    "and machine, but their guarantees may differ: see the appendix. Two are level if their repeats overlap, "
    "or within 1%, or within 10% for times taken once."
)


@dataclass(frozen=True)
class _Entrant:
    name: str
    rows: pd.DataFrame


@dataclass(frozen=True)
class _Ranking:
    """The best two by one measure."""

    measure: str
    first: _Entrant
    second: _Entrant

    @property
    def costs(self) -> tuple[float, float]:
        return self.first.rows[self.measure].median(), self.second.rows[self.measure].median()

    @property
    def is_level(self) -> bool:
        ahead, behind = self.first.rows[self.measure], self.second.rows[self.measure]
        once = labels.is_time(self.measure) and min(len(ahead), len(behind)) == 1
        best, next_best = self.costs
        least = _LEAST_LEAD_OF_ONE_TIME if once else _LEAST_LEAD
        return bool(ahead.max() >= behind.min() or next_best < least * best)

    @property
    def rows(self) -> pd.DataFrame:
        return pd.concat([self.first.rows, self.second.rows])


@dataclass(frozen=True)
class Contest:
    """One job that several protocols, or several variants of one, did."""

    points: Points
    job: grouping.Setting
    rankings: list[_Ranking]  # by _MEASURES


def contests_of(points: Points) -> list[Contest]:
    """With the largest sets last."""
    rows = contestants(points)
    choices = [
        key for key in points.keys if key.startswith(_CHOICES) and not key.startswith("options.updates")
    ]
    apart = ("run_id", "setup_fidelity", *["fidelity"] * ("fidelity" not in points.experiment.swept))
    job = list(dict.fromkeys([*JOB, *(key for key in points.keys if key not in (*choices, *apart))]))
    found = []
    for values, group in grouping.groups(rows.sort_values(["large_size", "small_size"], kind="stable"), job):
        if len(rivals := _rivals(group, choices)) > 1:
            found.append(Contest(points, values, [_ranked(rivals, measure) for measure in _MEASURES]))
    return found


def _rivals(rows: pd.DataFrame, choices: Sequence[str]) -> list[list[_Entrant]]:
    """The protocols, each with its variants. If there is only one, its variants are the rivals."""
    protocols = []
    for _, own in grouping.groups(rows, ["protocol"]):
        keys = ["protocol", *grouping.varying(own, choices)]
        protocols.append([_Entrant(_name(one), runs) for one, runs in grouping.groups(own, keys)])
    return protocols if len(protocols) > 1 else [[variant] for variant in protocols[0]]


def _name(setting: grouping.Setting) -> str:
    """Such as `cm25 (fast-setup, packed)`."""
    protocol = str(setting["protocol"])
    variant = labels.nickname(setting).removeprefix(protocol).removeprefix(", ")
    return f"{protocol} ({variant})" if variant else protocol


def _ranked(rivals: list[list[_Entrant]], measure: str) -> _Ranking:
    def cost(entrant: _Entrant) -> float:
        return float(entrant.rows[measure].median())

    first, second, *_ = sorted((min(variants, key=cost) for variants in rivals), key=cost)
    return _Ranking(measure, first, second)


def tally_of_wins(contests: Sequence[Contest]) -> Paragraph:
    def winners(measure: str, won: str) -> str:
        rankings = [one for contest in contests for one in contest.rankings if one.measure == measure]
        wins = Counter(ranking.first.name for ranking in rankings if not ranking.is_level)
        if not wins:
            return f"no rival {won} by a clear margin"
        named = wins.most_common(_MOST_NAMED)
        others = wins.total() - sum(count for _, count in named)
        counts = [*named, ("others", others), ("no rival clearly", len(rankings) - wins.total())]
        (first, count), *rest = (entry for entry in counts if entry[1])
        where = "" if len(rankings) == 1 else f" in {count:,} of them" if rest else " in each"
        return units.listed([f"{first} {won}{where}", *(f"{name} in {count:,}" for name, count in rest)])

    return Paragraph(
        f"Rivals did the same job in {units.plural(len(contests), 'setting')}. Over the set-up and all "
        f"queries, {winners('total_seconds', 'was quickest')}; {winners('total_bytes', 'sent least')}."
    )


def rankings_table(contests: Sequence[Contest]) -> Table:
    """It shows each experiment's last few settings, and its CSV file has all."""
    by_experiment: dict[str, list[Contest]] = {}
    for contest in contests:
        by_experiment.setdefault(contest.points.experiment.name, []).append(contest)
    share = max(1, _MOST_SHOWN // len(by_experiment))
    shown = [contest for own in by_experiment.values() for contest in own[-share:]][:_MOST_SHOWN]
    rows: list[Row] = [
        [_setting(contest, named=len(by_experiment) > 1), *map(_cell, contest.rankings)] for contest in shown
    ]
    behind = pd.concat([ranking.rows for contest in shown for ranking in contest.rankings])
    notes = [_NOTE, *timing.mark_notes(behind), *timing.doubt_notes(behind)]
    if len(shown) < len(contests):
        notes.append(f"These are {len(shown)} of the {len(contests):,} settings. The CSV file has all.")
    data = pd.DataFrame(_record(contest, ranking) for contest in contests for ranking in contest.rankings)
    header = ["Setting", *_MEASURES.values()]
    caption = "The best in each setting, and under it the next best. Figures are medians."
    return Table("rankings", caption, [header], rows, data, len(header), [" ".join(notes)], range(len(rows)))


def _setting(contest: Contest, *, named: bool) -> Cell:
    job, points = contest.job, contest.points
    large, small = (labels.show(key, job[key]) for key in ("large_size", "small_size"))
    said = ("large_size", "small_size", "network")
    others = {key: job[key] for key in points.keys if key in job and key not in said}
    timed = timing.fidelity(pd.concat(ranking.rows for ranking in contest.rankings[:2]))
    name = f"{labels.shortened(points.experiment.name)}: " * named
    return Cell(
        f"{name}{small} against {large} items",
        ", ".join(filter(None, [str(job["network"]), labels.phrase(others), timed])),
    )


def _cell(ranking: _Ranking) -> Cell:
    measure, first, second = ranking.measure, ranking.first, ranking.second
    best, next_best = (
        labels.show(measure, cost) + timing.mark(entrant.rows, measure)
        for cost, entrant in zip(ranking.costs, (first, second), strict=True)
    )
    if ranking.is_level:
        return Cell(f"{first.name}: {best}", f"level with {second.name}: {next_best}")
    lead = ranking.costs[1] / ranking.costs[0] if ranking.costs[0] else float("inf")
    more = "as long" if labels.is_time(measure) else "as much"
    return Cell(f"{first.name}: {best}", f"{second.name}: {units.digits(lead)}× {more}", bold=True)


def _record(contest: Contest, ranking: _Ranking) -> dict[str, object]:
    best, next_best = ranking.costs
    return {
        "experiment": contest.points.experiment.name,
        **timing.columns(ranking.rows),
        **contest.job,
        "measure": ranking.measure,
        "first": ranking.first.name,
        "first_value": best,
        "second": ranking.second.name,
        "second_value": next_best,
        "level": ranking.is_level,
    }
