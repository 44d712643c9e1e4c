"""Servers on links of their own, in a folder of today's and in an older one."""

import json

import pytest

from psilab_analysis.annotations import annotated
from psilab_analysis.papers.needs import on_link
from psilab_analysis.papers.runs import runs_of
from psilab_analysis.results import load_results

NAMED = "wan-100 + wan-10 (leader and client: loopback)"
DESCRIBED = "100 Mbit/s, 80 ms + 10 Mbit/s, 80 ms (leader and client: loopback)"


def link(rate, rtt):
    return {"up": rate, "down": rate, "rtt": rtt, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}


def give_links(folder, common, groups):
    (path,) = folder.path.glob("runs/*/run.yaml")
    servers = [{"count": count, "link": own} for count, own in groups]
    links = {"link": common, "links": {"leader": common, "client": common, "servers": servers}}
    path.write_text(json.dumps(json.loads(path.read_text()) | links))


@pytest.mark.parametrize(
    ("stored", "shown"),
    [({"network": "loopback"}, DESCRIBED), ({"network": NAMED, "bandwidth": 1e7, "rtt": 0.08}, NAMED)],
    ids=["older", "today's"],
)
def test_the_report_shows_the_links_in_use(folder, stored, shown):
    folder.experiment("e", servers=3, **stored)
    give_links(folder, link(None, 0.0), [(2, link(1e8, 0.08)), (1, link(1e7, 0.08))])
    folder.manifest["report"]["tables"]["mine"] = {
        "rows": ["network", "bandwidth", "rtt"],
        "values": ["online_bytes"],
        "where": {"network": shown.partition(" (")[0]},
    }
    first, *rest = folder.build()
    assert shown in first
    assert [(row["network"], row["bandwidth"], row["rtt"]) for row in folder.table("mine")] == [
        (shown, "10000000", "0.08")
    ]
    body = " ".join(rest)
    assert "Link of servers 1–2 100 Mbit/s, 80 ms" in body
    assert "Link of server 3 10 Mbit/s, 80 ms" in body
    assert "Bandwidth unshaped" not in body


@pytest.mark.parametrize(("rate", "fills"), [(1e8, True), (1e9, False), (1e6, False)])
def test_a_published_cell_needs_every_party_on_its_link(folder, rate, fills):
    folder.experiment("e", compare_with=["dopsi26-table2"])
    give_links(folder, link(1e8, 0.08), [(2, link(rate, 0.08))])
    ((run,),) = runs_of(annotated(load_results(folder.save())))
    assert on_link("100Mbps").met_by(run) == fills


def test_links_without_a_profile_can_be_told_apart_in_a_list(folder):
    folder.experiment("e", {"network": ["lan", "1 Mbit/s, 40 ms", "5 Mbit/s, 40 ms"]})
    assert "over lan, “1 Mbit/s, 40 ms” and “5 Mbit/s, 40 ms”, each" in folder.build()[0]
