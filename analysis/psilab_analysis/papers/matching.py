"""Finds, for each published value, the run that measures the same thing."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from msgspec import structs

from psilab_analysis import labels, timing
from psilab_analysis.links import impairments
from psilab_analysis.papers.printed import Printed
from psilab_analysis.papers.recipes import FACTOR, UNITS, Need, PaperTable, Recipe
from psilab_analysis.papers.runs import Repeats, Run
from psilab_analysis.results import Results
from psilab_records import units

_TIMES = ("s", "ms")


@dataclass(frozen=True)
class Match:
    printed: Printed
    runs: Repeats = ()
    values: Sequence[float] = ()  # one a repeat, in the published unit
    method: str = "published"
    unlike: Sequence[str] = ()  # how the run departs from the paper's
    missing: str = ""  # why nothing was measured
    lacking: str = ""  # the same at length, where `missing` leaves out which run is needed

    @property
    def measured(self) -> float:
        return statistics.median(self.values) if self.values else math.nan

    @property
    def scale(self) -> float:
        """The seconds or bytes in one published unit."""
        return UNITS.get(self.printed.unit, 1)

    @property
    def is_time(self) -> bool:
        return self.printed.unit in _TIMES

    @property
    def is_timed(self) -> bool:
        """Whether it rests on our clock. A time by the paper's formula rests on our bytes alone."""
        return self.printed.unit in (*_TIMES, FACTOR) and "modelled" not in self.method

    @property
    def on_modelled_link(self) -> bool:
        timed = self.printed.network and self.is_timed
        return bool(timed and self.runs and self.runs[0].fidelity == "modelled")

    @property
    def doubts(self) -> list[str]:
        """Why a time is in doubt."""
        runs = self.runs if self.is_timed else ()
        return [flag for flag in timing.DOUBTS if any(getattr(run, flag) for run in runs)]

    @property
    def is_bound(self) -> bool:
        return self.printed.note.startswith("upper bound")

    @property
    def is_suspect(self) -> bool:
        return "suspect" in self.printed.note

    @property
    def beats_its_link(self) -> bool:
        """A published time that is shorter than its published traffic takes at the link's rate."""
        return "size/rate" in self.printed.note

    @property
    def reason(self) -> str:
        """Why there is no ratio, or "" if there is one."""
        if self.missing:
            return self.lacking or self.missing
        if self.is_bound:
            return "the paper prints only an upper bound"
        if self.is_suspect:
            return "the published figure contradicts the paper's others"
        return "" if self.printed.value else "the paper prints zero"

    @property
    def ratio(self) -> float:
        return math.nan if self.reason else self.measured / self.printed.value


def rows_behind(matches: Iterable[Match]) -> pd.DataFrame:
    """The matches' runs, as rows of `Results.runs` again."""
    return pd.DataFrame([structs.asdict(run) for match in matches for run in match.runs])


class Matcher:
    """Fills one published table's cells from the runs of the experiments that name it."""

    def __init__(self, results: Results, runs: Sequence[Repeats], name: str, table: PaperTable) -> None:
        experiments = [each.name for each in results.comparing(name)]
        named = set(results.runs.loc[results.runs["experiment"].isin(experiments), "run_id"])
        self.table = table
        self._runs = [repeats for repeats in runs if repeats[0].run_id in named]
        self._others = [repeats for repeats in runs if repeats[0].run_id not in named]
        self._machines = Counter(run.machine for each in self._runs for run in each if run.status == "ok")
        protocols = results.manifest.protocols
        self._presets = {(one.name, each.name): each for one in protocols for each in one.presets}
        ran = {repeats[0].protocol for repeats in self._runs}
        self.substitutes = {
            own: other for own, other in table.substitutes.items() if own not in ran and other in ran
        }

    def match(self, cell: Printed, variant: str = "") -> Match:
        """`cell` is as the paper prints it. The match has it with what the paper's text adds."""
        table = self.table
        recipe_of = table.variants[variant] if variant else table.recipe
        recipe = recipe_of(structs.replace(cell, protocol=self.substitutes.get(cell.protocol, cell.protocol)))
        threads = table.threads if cell.unit in _TIMES else math.nan
        meant = structs.replace(
            cell,
            unit=table.unit(cell),
            item_bits=cell.item_bits if cell.item_bits > 0 else table.item_bits,
            threads=cell.threads if cell.threads > 0 else threads,
        )
        match = self._match(meant, recipe)
        return _speed_up(match, self.match(recipe.faster_than)) if recipe.faster_than else match

    def _match(self, cell: Printed, recipe: Recipe) -> Match:
        if recipe.impossible:
            return Match(cell, missing=recipe.impossible)
        fitting = _meeting(recipe.needs, self._runs)
        usable = [repeats for repeats in fitting if not _objection(repeats[0])]
        if not fitting:
            return self._lacking(cell, recipe.needs)
        if not usable:
            nearest = max(fitting, key=lambda repeats: (repeats[0].is_plain, repeats[0].is_secure))
            return Match(cell, missing=_objection(nearest[0]))
        known = [[run for run in repeats if not math.isnan(recipe.value(run))] for repeats in usable]
        if not any(known):
            return Match(cell, missing="the results folder does not record this of the run")
        unit = UNITS.get(cell.unit, 1)
        candidates = [
            Match(
                cell,
                repeats,
                [recipe.value(run) / unit for run in repeats],
                _method(cell, recipe, repeats[0]),
                list(dict.fromkeys(self._departures(cell, repeats[0]))),
            )
            for repeats in filter(None, known)
        ]
        return min(candidates, key=lambda match: self._distance(match, recipe))

    def _lacking(self, cell: Printed, needs: Sequence[Need]) -> Match:
        protocol, *rest = (need.wanted for need in needs)
        run = f"run of {protocol} with {units.listed(rest, len(rest))}"
        if any(not _objection(repeats[0]) for repeats in _meeting(needs, self._others)):
            unnamed = "is in no experiment whose compare_with names this table"
            return Match(cell, missing=f"the study's run {unnamed}", lacking=f"the study's {run} {unnamed}")
        some = _meeting(needs[:1], [*self._runs, *self._others])
        brief = f"the study has no run of {protocol}" + " in this cell's setting" * bool(some)
        return Match(cell, missing=brief, lacking=f"the study has no {run}")

    def _departures(self, cell: Printed, run: Run) -> Iterator[str]:
        preset = self._presets.get((run.protocol, run.preset))
        width = cell.item_bits if cell.item_bits > 0 else preset and preset.item_bits
        if width and run.item_bits != width:
            yield f"items have {units.number(run.item_bits)} bits, not {width:g}"
        papers = {**(preset.values if preset else {}), **self.table.parameters.get(run.protocol, {})}
        for key, value in papers.items():
            ours, asked = labels.show(key, run.parameters.get(key, value)), labels.show(key, value)
            if ours != asked and key not in self.table.own_keys:
                yield f"{key} is {ours}, not {asked}"

    def _distance(self, match: Match, recipe: Recipe) -> tuple[float, ...]:
        """What has no bearing on a value, as the link has none on bytes, never outweighs more repeats."""
        run, cell = match.runs[0], match.printed
        on_link = bool(cell.network) and match.is_timed
        return (
            len(match.unlike),
            -self._machines[run.machine],
            match.is_timed and cell.threads > 0 and run.threads != cell.threads,
            recipe.queries not in (None, run.queries),
            "extrapolated" in match.method,
            # A run on a link with impairments is here only if they are the paper's own.
            on_link and not impairments(run.spec.timing.link),
            match.on_modelled_link,
            -len(match.runs),
            bool(match.doubts),
            [*timing.FIDELITIES, run.fidelity].index(run.fidelity),
            abs(math.log(run.time_scale)) if run.time_scale > 0 else 0,
            -run.small_size,  # keys for a larger small set can make a set-up dearer
        )


def _meeting(needs: Sequence[Need], runs: Sequence[Repeats]) -> Sequence[Repeats]:
    for need in needs:
        runs = [repeats for repeats in runs if need.met_by(repeats[0])]
    return runs


def _objection(run: Run) -> str:
    """Why a run of the right setting fills no cell, or "" if it does."""
    if not run.is_plain:
        return "its runs have labels, a count, a sum, updates, several servers or a slowed client"
    if not run.is_secure:
        return "its runs are on an insecure ring"
    if run.status == "ok":
        return ""
    reason = " ".join(run.reason.split())[:200].rstrip(".")
    outcome = "failed" if run.status == "failed" else f"was {run.status}"
    return f"the run {outcome}" + (f": {reason}" if reason else "")


def _speed_up(quick: Match, slow: Match) -> Match:
    for match in (quick, slow):
        if match.missing:
            return Match(quick.printed, missing=match.missing, lacking=match.lacking)
    if slow.runs[0].machine != quick.runs[0].machine:
        return Match(quick.printed, missing="its two times are from different machines")
    method = "extrapolated" if "extrapolated" in slow.method else quick.method
    return replace(quick, values=[slow.measured / seconds for seconds in quick.values], method=method)


def _method(printed: Printed, recipe: Recipe, run: Run) -> str:
    timed = printed.unit in (*_TIMES, FACTOR) and not recipe.modelled
    ways = {
        "modelled": recipe.modelled,
        "extrapolated": (timed or recipe.scales_bytes) and run.compute_method == "extrapolated",
        "amortised": recipe.shares_setup and recipe.queries != run.queries,
    }
    return " ".join(way for way, applies in ways.items() if applies) or "measured"
