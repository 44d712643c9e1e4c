"""The papers' claims, and the map of winners."""

import math

import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from psilab_analysis import style
from psilab_analysis.annotations import annotated
from psilab_analysis.document import Table
from psilab_analysis.papers.section import TABLES, paper_parts
from psilab_analysis.results import load_results

MIB = 2**20
PUBLISHED, OURS = ", against the published rival", ", against our build of the rival"
UNIONS = {"large_size": 2**20, "small_size": 1024, "item_bits": 128, "network": "lan"}
UNIONS |= {"setup_seconds": 0, "setup_bytes": 0, "compare_with": ["tclz23-table3"]}
PUB, JSZ22 = {"protocol": "tclz23", "preset": "pub"}, {"protocol": "jsz22", "preset": ""}
UNION_TRAFFIC, FASTER = "Traffic for a union of 2¹⁰ items and 2²⁰", "Times faster than jsz22 at 10 Gbit/s"


def table_of(folder, name):
    blocks = paper_parts(annotated(load_results(folder.save()))).findings
    return next((one.data for one in blocks if isinstance(one, Table) and one.name == name), None)


def verdicts(folder):
    return table_of(folder, "claims").set_index("claim")


def test_the_claims_are_the_figures_that_the_papers_state(folder):
    one_of_each = {name.partition("-")[0]: name for name in TABLES}
    found = verdicts(folder.experiment("a", protocol="naive", compare_with=list(one_of_each.values())))
    assert set(found["verdict"]) == {"not run"}
    assert found["cause"].str.startswith("The study has no run of").all()
    stated = {
        "Its time at 100 Mbit/s (fast-intersection)": 0.24,
        "Traffic for 5,535 items against 2²⁴": 12.5,
        "The large party's time for that query": 36,
        "Times less traffic than psz16" + OURS: 38 * MIB / 1e6,  # The paper divides MiB by MB.
        "The filter of 2²⁴ items": 48,
        UNION_TRAFFIC: 2.767,
        "Times less traffic than zcl23" + PUBLISHED: 37,
        "Times less traffic than jsz22" + PUBLISHED: 515,
        "Times faster than zcl23 at 10 Gbit/s" + OURS: 21,
        "One item against 1,024 servers of 2²⁰, at 10 Gbit/s": 26.4,
        "Times faster than APSI for 2,048 items" + OURS: 11.16,
        "Times less traffic than PEPSI" + OURS: 14.36,
        "Times faster with the probabilistic NPM than with none" + OURS: 6,
    }
    assert found["published"][list(stated)].to_dict() == pytest.approx(stated, rel=0.02)


@pytest.mark.parametrize(
    ("factor", "verdict"), [(0.9, "beaten"), (1.04, "reproduced"), (1.1, "not reproduced")]
)
def test_traffic_is_judged_and_a_lead_in_it_is_given_twice(folder, factor, verdict):
    cases = [PUB | {"online_bytes": 2.767 * MIB * factor}, JSZ22 | {"online_bytes": 1426.855 * MIB / 2}]
    found = verdicts(folder.experiment("a", cases=cases, **UNIONS))
    published, ours = (found.loc["Times less traffic than jsz22" + rival] for rival in (PUBLISHED, OURS))
    assert found["verdict"][UNION_TRAFFIC] == published["verdict"] == verdict
    assert (published["measured"], ours["measured"]) == pytest.approx(
        (515.67 / factor, 257.83 / factor), 1e-4
    )
    assert (ours["verdict"], ours["cause"]) == (
        "not reproduced",
        "Our jsz22 sends 50% of its published traffic.",
    )


@pytest.mark.parametrize(
    ("seconds", "verdict"), [(1000, "lead holds"), (110, "too close to call"), (50, "lead reversed")]
)
def test_no_published_time_is_judged_but_who_is_ahead_here_is(folder, seconds, verdict):
    cases = [PUB | {"online_seconds": 100}, JSZ22 | {"online_seconds": seconds}]
    found = verdicts(folder.experiment("a", cases=cases, **UNIONS))
    assert found["verdict"][[FASTER + PUBLISHED, FASTER + OURS]].tolist() == ["not judged", verdict]
    assert found["measured"][[FASTER + PUBLISHED, FASTER + OURS]].tolist() == [0.28137, seconds / 100]
    assert "other hardware" in found["cause"][FASTER + PUBLISHED]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"item_bits": 64}, "tclz23 has items of 128 bits, but jsz22 has items of 64 bits"),
        ({"machine": "birch"}, "different machines"),
    ],
)
def test_a_rival_that_is_unlike_is_not_comparable(folder, change, cause):
    folder.experiment("a", **PUB, **UNIONS).experiment("b", **JSZ22, **UNIONS | change)
    lead = verdicts(folder).loc[FASTER + OURS]
    assert lead["verdict"] == "not comparable"
    assert cause in lead["cause"]


def test_a_union_that_goes_the_other_way_is_not_comparable(folder):
    folder.experiment("a", cases=[PUB, {"protocol": "zcl23", "preset": "tclz23"}], **UNIONS)
    path = folder.path / "runs" / folder.runs[0]["run_id"] / "run.yaml"
    path.write_text(path.read_text().replace('"output_party": "small"', '"output_party": "large"'))
    leads = verdicts(folder).filter(like="zcl23", axis="index")
    assert leads["verdict"].tolist() == ["not comparable"] * 4
    assert leads["cause"].str.contains("to the small party").all()


def leads_in_traffic(folder, table, functions):
    rival = {"protocol": "psz16", "preset": "", "hashing.functions": functions}
    own = {"protocol": "ra18", "preset": "paper"}
    if table.startswith("clr17"):
        own = {"protocol": "clr17", "preset": "SEAL8192-1", "options.partitions": 128, "options.window": 2}
    sizes = {"large_size": 2**24, "small_size": 5535, "item_bits": 32}
    found = verdicts(folder.experiment("a", cases=[own, rival], compare_with=[table], **sizes))
    return found.filter(like="less traffic", axis="index")


def test_both_verdicts_on_ra18s_lead_in_traffic_say_that_its_setup_is_left_out(folder):
    causes = leads_in_traffic(folder, "ra18-table2", 3)["cause"]
    assert ["one query after its set-up" in cause for cause in causes] == [True, True]


@pytest.mark.parametrize("table", ["ra18-table2", "clr17-table5"])
def test_a_rival_with_other_hash_functions_than_the_papers_is_not_comparable(folder, table):
    lead = leads_in_traffic(folder, table, 2).filter(like=OURS, axis="index").iloc[0]
    assert lead["verdict"] == "not comparable"
    assert "our run of psz16, hashing.functions is 2, not 3" in lead["cause"]


def test_narrower_items_than_the_papers_are_not_comparable(folder):
    claim = verdicts(folder.experiment("a", **PUB, **UNIONS | {"item_bits": 32})).loc[UNION_TRAFFIC]
    assert (claim["verdict"], claim["cause"]) == (
        "not comparable",
        "In our run of tclz23, items have 32 bits, not 128.",
    )


@pytest.mark.parametrize(
    ("threads", "rivals_set", "verdict", "cause"),
    [
        (4, 911705, "too close to call", "Only who is ahead"),
        (1, 911705, "not comparable", "on 1 thread, and the paper's on 4"),
        (4, 2**20, "not comparable", "cm25 has a large set of 911,705, but clr17 has a large set of 2²⁰"),
    ],
)
def test_cm25s_lead_needs_its_threads_and_a_rival_on_the_same_set(
    folder, threads, rivals_set, verdict, cause
):
    rival = {"protocol": "clr17", "preset": "SEAL8192-2", "options.partitions": 32, "options.window": 3}
    cases = [{}, rival | {"large_size": rivals_set}]
    found = verdicts(folder.experiment("a", cases=cases, threads=threads, compare_with=["cm25-table4"]))
    published, ours = (found.loc["Times faster than clr17 at 100 Mbit/s" + one] for one in (PUBLISHED, OURS))
    assert (published["verdict"], ours["verdict"]) == ("not comparable", verdict)
    assert "5,535" in published["cause"]
    assert cause in ours["cause"]


def test_a_verdict_has_its_fidelity_and_range_and_its_run_the_models_error(folder):
    settings = {"threads": 4, "fidelity": "replayed", "setup_fidelity": "modelled"}
    folder.experiment(
        "a", repeats=3, modelled_online_seconds=0.16016, compare_with=["cm25-table4"], **settings
    )
    claim = verdicts(folder).loc["Its time at 100 Mbit/s (fast-intersection)"]
    assert claim[["verdict", "fidelity", "repeats"]].tolist() == ["not judged", "replayed", 3]
    waiting = 0.08 + 0.0256
    assert claim[["measured_min", "measured", "measured_max"]].tolist() == pytest.approx(
        [waiting + 0.036, waiting + 0.04, waiting + 0.048]
    )
    (run,) = table_of(folder, "model-error").to_dict("records")
    assert run["online_error"] == pytest.approx(0.1)
    assert math.isnan(run["setup_error"])


def test_all_2490_cells_of_the_tables_are_counted(folder):
    one_of_each = {name.partition("-")[0]: name for name in TABLES} | {"cm25": "cm25-table4"}
    counts = table_of(folder.experiment("a", compare_with=list(one_of_each.values())), "published-cells")
    assert counts.query("table != 'ra18-kiss17'")["cells"].sum() == 2490
    # Computing, traffic and the time on one link, for the set-up and for a query.
    assert counts.query("filled > 0")[["table", "filled"]].to_numpy().tolist() == [["cm25-table4", 6]]


def test_the_map_names_the_quickest_secure_protocol_at_each_place(folder):
    cases = [
        {
            "protocol": name,
            "network": network,
            "large_size": size,
            "setup_seconds": seconds,
            "online_seconds": 0,
        }
        for network, size, times in [
            ("lan", 10, (1, 2)),
            ("lan", 99, (5, 4)),
            ("wan-10", 10, (9, 3)),
            ("wan-10", 99, (8, 9)),
        ]
        for name, seconds in zip(("cm25", "other", "naive"), (*times, 0.1), strict=True)
    ]
    folder.experiment("e", cases=cases).manifest["experiments"][0]["swept"] = [
        "protocol",
        "network",
        "large_size",
    ]
    folder.build()
    assert [row["winner"] for row in folder.table("e-winners")] == ["cm25", "other", "other", "cm25"]
    assert "3.00 s, 3.0×" in folder.figure_text("e-winners")


def test_a_protocol_keeps_the_colour_of_its_curves_on_the_map(folder):
    cases = [
        {"protocol": name, "network": network, "large_size": size, "setup_seconds": seconds}
        for name, seconds in (("cm25", 100), ("other", 1))
        for network in ("lan", "wan-10")
        for size in (10, 99)
    ]
    swept = ["protocol", "network", "large_size"]
    folder.experiment("e", cases=cases).manifest["experiments"][0]["swept"] = swept
    folder.build()
    pixels = imread(folder.path / "figures" / "e-winners.png")[..., :3]
    first, second = (
        (abs(pixels - [0.65 + 0.35 * part for part in to_rgb(colour)]).max(axis=2) < 0.01).mean()
        for colour in style.PALETTE[:2]
    )
    assert first < 0.01 < 0.2 < second
