"""Draws what the client, the leader and a few servers do during one query.

Time is cut into slices, and a slice is coloured by the shares of it that went to each activity. So a
colour's area is its time, however many short events there are.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch, StepPatch
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from psilab_analysis import labels, style, timing
from psilab_analysis.document import Figure
from psilab_analysis.grouping import Group
from psilab_analysis.plots.axes import add_footnote, add_legend, value_axis, wrapped
from psilab_analysis.points import Points, insecure_warning
from psilab_analysis.results import Results
from psilab_analysis.sites import party_names, server_record
from psilab_records.files import is_stored, read_json
from psilab_records.links import Link
from psilab_records.runs import RunSpec
from psilab_records.servers import slowest_server
from psilab_records.traces import Event, Trace

_SLICES = 600
_HEIGHT = 0.72
_LIGHT_GREY = "#e3e7eb"
# The two activities that are not steps of computing.
SENDING, WAITING = "sending", "waiting to receive"

Shares = dict[str, NDArray[np.float64]]  # Of each slice, by activity.


@dataclass(frozen=True)
class Lane:
    events: list[Event]
    link: Link

    def shares(self, edges: NDArray[np.float64]) -> Shares:
        """A send returns once its bytes are buffered. The party is sending for as long as its link needs."""
        steps = dict.fromkeys(event.step for event in self.events if event.kind == "compute")
        found = {step: _covered(self._spans("compute", step), edges) for step in steps}
        in_send, in_receive = (_covered(self._spans(kind), edges) for kind in ("send", "receive"))
        idle = 1 - sum(found.values())
        found[SENDING] = np.maximum(in_send, np.minimum(_covered(self._on_the_link(), edges), idle))
        found[WAITING] = np.maximum(in_send + in_receive - found[SENDING], 0)
        return found

    def _spans(self, kind: str, step: str | None = None) -> Iterator[tuple[float, float]]:
        return (
            (one.start, one.seconds) for one in self.events if one.kind == kind and step in (None, one.step)
        )

    def _on_the_link(self) -> Iterator[tuple[float, float]]:
        free_at = -np.inf
        for event in self.events:
            if event.kind == "send" and self.link.up:
                start, seconds = max(event.start, free_at), 8 * event.bytes / self.link.up
                free_at = start + seconds
                yield start, seconds


def drawn_runs(points: Points) -> list[Group]:
    return points.examples(points.ok[points.ok["repeat"] == 1])


def timeline_figure(results: Results, points: Points) -> Figure | None:
    """A panel for each of a few settings. None where the folder keeps no timed trace."""
    panels = []
    for values, runs in drawn_runs(points):
        if lanes := _first_query(results, points, runs["run_id"].iloc[0]):
            start = min(lane.events[0].start for _, lane in lanes)
            end = max(lane.events[-1].start + lane.events[-1].seconds for _, lane in lanes)
            edges = np.linspace(start, max(end, start + 1e-6), _SLICES + 1)
            panels.append((values, runs, edges - start, [(name, lane.shares(edges)) for name, lane in lanes]))
    if not panels:
        return None
    # A step that fills less than a tenth of a slice cannot be seen.
    seen = (key for *_, lanes in panels for _, shares in lanes for key in shares if shares[key].sum() > 0.1)
    steps = [step for step in dict.fromkeys(seen) if step not in (SENDING, WAITING)]
    colours = dict(zip(steps, style.colours(len(steps)), strict=True)) | {
        SENDING: style.GREY,
        WAITING: _LIGHT_GREY,
    }
    drawing, grid = style.new_figure(len(panels), height=0.1 + 1.15 * len(panels))
    for axes, (values, runs, edges, shares) in zip(grid, panels, strict=True):
        _draw(axes, edges, shares, colours)
        axes.set_title(wrapped(labels.nickname(values), 100) + timing.doubt_mark(runs, "seconds"))
    add_legend(drawing, [Patch(color=colour) for colour in colours.values()], list(colours), "")
    shown = pd.concat([runs for _, runs, _, _ in panels])
    add_footnote(drawing, f"{timing.statement(shown)} {insecure_warning(shown)}")
    caption = (
        f"{points.experiment.title}: the first query from start to end. Colours are steps of computing, and "
        "an area is its time. A party that is not computing is sending for as long as its link is busy."
    )
    return Figure(f"{points.experiment.name}-timeline", caption, drawing)


def _first_query(results: Results, points: Points, run_id: str) -> list[tuple[str, Lane]]:
    """With the server that holds it up most. A party whose trace the folder does not keep is left out."""
    spec, record = results.specs[run_id], server_record(results, run_id)
    slowest = slowest_server(record.query_path) if record else None
    names = {"small": "client"} | party_names(points.experiment, run_id)
    lanes = []
    for party in dict.fromkeys(
        ["small", "leader", "server-1", slowest, f"server-{spec.parties.server_count}"]
    ):
        if party and is_stored(path := results.folder.trace(run_id, party)):
            events = [event for event in read_json(path, Trace).events if event.query == 1]
            lanes += [
                (labels.shortened(names.get(party, party), 24), Lane(events, _link(spec, party)))
            ] * bool(events)
    return lanes


def _link(spec: RunSpec, party: str) -> Link:
    if not (links := spec.timing.links):
        return spec.timing.link
    if party.startswith("server-"):
        return links.each_server()[int(party.removeprefix("server-")) - 1]
    return links.others["client" if party == "small" else party]


def _covered(spans: Iterable[tuple[float, float]], edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of each slice that these fill. Each is a start and a length, and they are in order."""
    starts, lengths = np.array([(edges[0], 0.0), *spans]).T
    totals = np.cumsum(lengths)
    moments = np.maximum.accumulate(np.column_stack([starts, starts + lengths]).ravel())
    covered = np.interp(edges, moments, np.column_stack([totals - lengths, totals]).ravel())
    return np.asarray(np.diff(covered) / np.diff(edges)).clip(0, 1)


def _draw(
    axes: Axes, edges: NDArray[np.float64], lanes: list[tuple[str, Shares]], colours: dict[str, ColorType]
) -> None:
    for place, (_, shares) in enumerate(lanes):
        bottom = np.full(_SLICES, place + _HEIGHT / 2)
        for activity in filter(shares.__contains__, colours):
            top = bottom - _HEIGHT * shares[activity]
            # Axes.stairs would work out the limits from every step, which takes longer than drawing.
            steps = StepPatch(top, edges, baseline=bottom, color=colours[activity], linewidth=0)  # type: ignore[arg-type]
            axes.add_artist(steps)
            bottom = top
    axes.set_yticks(range(len(lanes)), [name for name, _ in lanes])
    axes.set_ylim(len(lanes) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")
    value_axis(axes, "x", "seconds", pd.Series([edges[-1]]), log=False)
    axes.locator_params(axis="x", nbins=9)
    axes.set_xlim(0, edges[-1] * 1.005)
