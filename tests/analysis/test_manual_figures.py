"""The figures in the README and the manual, held against the reference results that they quote."""

import math

import pandas as pd
import pytest

from psilab_records.units import digits, size

from .reference import PAPERS, table


@pytest.fixture
def rows_of(checkout):
    """The cells of each row of a page's tables, joined by ` | `."""
    return lambda page: [
        line.strip("| ") for line in (checkout / page).read_text().splitlines() if "|" in line
    ]


def medians(runs, keys):
    runs = runs.assign(cpu=runs["setup_cpu_seconds"] + runs["online_cpu_seconds"])
    return runs.groupby(keys, sort=False, dropna=False).median(numeric_only=True)


def test_each_program_beside_its_peers(rows_of):
    rows = rows_of("docs/performance.md")
    runs = table("peers", "runs").query("experiment != 'links'")
    for (_, protocol, _), run in medians(runs, ["experiment", "protocol", "run_id"]).iterrows():
        setup = digits(run["setup_cpu_seconds"]) if run["setup_cpu_seconds"] >= 0.001 else "0"
        cells = f"{setup} | {digits(run['online_cpu_seconds'])} | {digits(run['total_bytes'] / 1e6)}"
        assert any(f"`{protocol}`" in row and row.endswith(cells) for row in rows), (protocol, cells)


@pytest.mark.parametrize(
    ("experiment", "ours", "costs"),
    [
        ("polynomial", "apsi", ["setup_cpu_seconds", "online_cpu_seconds"]),
        ("transfers", "rr22", ["cpu"]),
        ("transfers", "kkrt16", ["cpu"]),
        ("diffie-hellman", "dh", ["cpu"]),
        ("filter", "ra18", ["setup_cpu_seconds", "online_cpu_seconds"]),
    ],
)
def test_the_readme_gives_the_lead_over_the_quickest_peer_of_a_kind(rows_of, experiment, ours, costs):
    runs = medians(table("peers", "runs").query("experiment == @experiment"), ["protocol", "run_id"])
    peers = (
        runs.loc[["spu-rr22"]] if ours == "rr22" else runs.drop(["rr22", "spu-rr22", ours], errors="ignore")
    )
    leads = [digits(peers[cost].min() / runs.loc[ours, cost].item(), 2) for cost in costs]
    said = leads[0] if len(leads) == 1 else f"{leads[0]} in the set-up, {leads[1]} in a query"
    (row,) = [row for row in rows_of("README.md") if row.startswith(f"`{ours}` |")]
    assert row.rpartition(" | ")[2].removesuffix(", in about half the bytes") == said


def test_many_servers(rows_of):
    rows = rows_of("docs/performance.md")
    poly, wide = (table("dopsi26", f"tables/{name}-servers") for name in ("poly", "headline-8192"))
    for run in pd.concat([poly, wide.query("network == 'wan-200'")]).itertuples():
        times = f"{digits(run.server_seconds)} | {digits(run.online_seconds)}, {run.fidelity}"
        assert any(row.endswith(f"{run.topology} | {times} | {size(run.leader_bytes)}") for row in rows), (
            times
        )
    server = poly.set_index("protocol")["server_seconds"]
    lead = digits(server["dopsi"] / server["dopsi-poly"], 2)
    assert any(row.endswith(f"| {lead} for a server, extrapolated") for row in rows_of("README.md")), lead


def test_traffic_against_the_papers(rows_of):
    rows = rows_of("docs/performance.md")
    cells = table("tclz23", "tables/tclz23-table3").query("metric == 'comm' and large_size == 2**20")
    assert len(cells) == 4
    for cell in cells.itertuples():
        assert any(row.endswith(f"{digits(cell.measured)} MiB | {cell.published}") for row in rows), cell
    ours = table("clr17", "runs").query(
        "experiment == 'auto' and protocol == 'clr17' and large_size == 2**20"
    )
    assert any(f"{size(ours['total_bytes'].min())} | 5.6" in row for row in rows)


def test_the_published_table_sizes(rows_of):
    rows = rows_of("docs/hashing.md")
    for paper in ("clr17", "dopsi26", "cm25"):
        for one in table(paper, "tables/cuckoo-parameters").itertuples():
            floor, rate, distinct = (f"{-math.log2(x):.1f}" for x in (one.floor, one.rate, one.distinct_rate))
            (row,) = [row for row in rows if f": {one.items:,} in " in row]
            assert f"| {floor} | {rate} " in row and f"| {distinct} |" in row
    failures = table("peers", "hashing").query("method == 'counted'")["failures"]
    assert " | ".join(["Failures in 4,096 trials", *(f"{count:.0f}" for count in failures)]) in rows


@pytest.mark.parametrize("paper", PAPERS)
def test_the_count_of_filled_cells(rows_of, paper):
    cells = table(paper, "tables/published-cells")
    (row,) = [row for row in rows_of("results/reference/README.md") if row.startswith(f"[{paper}]")]
    assert row.endswith(f"| {cells['filled'].sum()} of {cells['cells'].sum()}")
