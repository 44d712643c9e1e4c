"""What an experiment on many servers adds to its section."""

from dataclasses import replace

import pandas as pd

from psilab_analysis import labels, timing
from psilab_analysis.annotations import annotated, computations
from psilab_analysis.document import Block, Heading, Paragraph, Row, Table, grouped_header
from psilab_analysis.plots.sweep import network_figure
from psilab_analysis.plots.timeline import drawn_runs, timeline_figure
from psilab_analysis.points import Points, only_ok, points_of
from psilab_analysis.results import Results
from psilab_records import units

_TIMES = ("server_seconds", "aggregation_seconds", "network_seconds", "online_seconds")
_COSTS = (*_TIMES, "server_bytes", "leader_bytes")
_NOTE = (
    "Server is the slowest server's evaluation, and Leader the aggregation. Network is what is left of the "
    "query's time after those and the client's computing, so transfers that overlap with computing are not "
    "in it. Traffic is what the mean server, or the leader, sends and receives."
)
_THREADS = (
    "Where threads outnumbered the cores, each party ran on one core, and its threads' times were calculated "
    "from that. This ignores memory bandwidth, so real threads may be slower."
)
_SETS = "Sets were smaller than stated. Answers were checked on what ran, and times were calculated from it."


def servers_blocks(results: Results, points: Points) -> list[Block]:
    points = _with_a_leader(points)
    if points.ok.empty:
        return []
    figures = (network_figure(points), timeline_figure(results, points))
    return [Heading("One query across the servers"), _table(points), *filter(None, figures)]


def runs_in_timelines(results: Results) -> set[str]:
    """The ids of the only runs whose traces a report reads."""
    results = annotated(results)
    points = (points_of(results, each) for each in results.manifest.experiments if each.runs_protocols)
    return {run["run_id"].iloc[0] for each in points for _, run in drawn_runs(_with_a_leader(each))}


def _with_a_leader(points: Points) -> Points:
    """Runs in which a client asks one server after another have none."""
    return replace(points, rows=points.rows[points.rows["leader_bytes"].notna()])


def shortcuts(results: Results, runs: pd.DataFrame) -> list[Paragraph]:
    """Says where less ran than the sizes suggest: servers that were not live, and extrapolated work."""
    runs = computations(runs)
    leads, texts = [], []
    if len(partly := runs[runs["live_servers"] < runs["servers"]]):
        live, servers = (units.span(partly[column], units.number) for column in ("live_servers", "servers"))
        leads.append(f"Live servers: {live} of {servers}, in {units.plural(len(partly), 'run')}.")
        texts.append(
            "Only those held a set and ran the full computation. The others were given their running time. "
            "Where replies are aggregated and decrypted, all servers took part in that."
        )
    scaled = [results.specs[one].parties for one in runs["run_id"][runs["compute_method"] == "extrapolated"]]
    if scaled:
        leads.append(f"Extrapolated (‡): {units.plural(len(scaled), 'run')}.")
        ways = {
            _THREADS: any(parties.extrapolate_threads for parties in scaled),
            _SETS: any(one.sample or one.layout or not one.extrapolate_threads for one in scaled),
        }
        texts.append(" ".join(way for way, was_used in ways.items() if was_used))
    return [Paragraph(text, "warning", lead=lead) for lead, text in zip(leads, texts, strict=True)]


def _table(points: Points) -> Table:
    keys = [key for key in points.keys if key not in ("servers", "live_servers")]
    rows: list[Row] = []
    records = []
    for values, group in points.each:
        if len(ok := only_ok(group)):
            medians = {column: ok[column].median() for column in ("servers", "live_servers", *_COSTS)}
            rows.append(
                [
                    *(labels.show(key, values[key]) for key in keys),
                    *(units.number(medians[column]) for column in ("servers", "live_servers")),
                    *(labels.show(cost, medians[cost]) + timing.mark(ok, cost) for cost in _COSTS),
                ]
            )
            records.append({**values, **timing.columns(ok), **medians})
    header = grouped_header(
        *map(labels.label, keys),
        ("Servers", ["All", "Live"]),
        ("Time", ["Server", "Leader", "Network", "In all"]),
        ("Traffic", ["Server", "Leader"]),
    )
    notes = [" ".join([_NOTE, *timing.mark_notes(points.ok), timing.statement(points.ok)])]
    name, caption = f"{points.experiment.name}-servers", "The parts of one query, as medians."
    return Table(name, caption, header, rows, pd.DataFrame(records), len(keys), notes)
