"""What a reader finds in the PDF."""

import json

import pytest


def test_page_one_says_what_ran_and_that_it_was_right(folder):
    folder.experiment("lookups", {"small_size": [4, 64], "network": ["lan", "wan-100"]}, repeats=3)
    first, *rest = folder.build()
    for expected in ("Denylist lookups", "Every answer was right", "in 12 runs", "911,705", "A query took"):
        assert expected in first
    body = " ".join(rest)
    assert body.count("figures/lookups ") == 1
    for expected in ("Ring degree 4,096", "128 bits", "at most 2⁻⁴⁰", "encrypt table", "time scale 4 on lan"):
        assert expected in body
    for expected in ("Xeon Gold 6338", "4.1.2", "98.0 Mbit/s", "psilab run study.yaml"):
        assert expected in " ".join(rest[-2:])


def test_the_table_has_the_median_and_spread_of_the_right_runs_only(folder):
    folder.experiment("lookups", repeats=3, network="loopback", small_size=100)
    wrong = {"run_id": folder.runs[0]["run_id"], "status": "wrong", "online_seconds": 50}
    folder.run("lookups", 4, network="loopback", small_size=100, **wrong)
    assert "900 ms – 1.20 s" in " ".join(folder.build())
    (row,) = folder.table("lookups")
    assert (row["runs"], row["ok"], row["online_bytes"]) == ("4", "3", "8000000")
    assert [float(row[f"online_seconds{end}"]) for end in ("_min", "", "_max")] == pytest.approx(
        [0.9, 1, 1.2]
    )


def test_steps_are_those_of_the_mean_query_and_add_up(folder):
    folder.experiment("lookups", queries=4, small_size=10).build()
    online = [row for row in folder.table("lookups-steps") if row["phase"] == "online"]
    assert {row["step"]: row["bytes_sent"] for row in online if row["bytes_sent"] != "0"} == {
        "query": "600000",
        "reply": "200000",
    }
    assert sum(float(row["compute_seconds"]) for row in online) == pytest.approx(0.1)


def test_page_one_gives_each_kind_of_bad_run_with_its_reason(folder):
    cases = [
        {"small_size": 1},
        {"small_size": 2, "status": "skipped", "reason": "needs 64 GB"},
        {"small_size": 3, "status": "failed", "reason": "large ran out of time"},
        {"small_size": 4, "status": "wrong", "false_negatives": 2},
    ]
    first = folder.experiment("mixed", cases=cases).build()[0]
    assert "Every answer" not in first
    for expected in ("1 run gave a wrong answer", "2 false negatives", "needs 64 GB", "ran out of time"):
        assert expected in first


def test_a_false_positive_within_the_bound_is_not_called_right(folder):
    first = folder.experiment("filter", false_positives=3).build()[0]
    assert "Every answer was right" not in first
    assert "3 false positives" in first


def test_a_study_in_which_everything_failed_still_has_a_report(folder):
    folder.experiment("dead", {"small_size": [4, 16]}, status="failed", reason="timed out")
    folder.manifest["experiments"][0]["compare_with"] = ["cm25-table4"]
    folder.manifest["report"]["figures"]["mine"] = {"x": "small_size", "y": "online_seconds"}
    first = folder.build()[0]
    for expected in ("No run gave an answer", "timed out", "report.figures.mine is left out"):
        assert expected in first
    assert not list((folder.path / "figures").iterdir())


def test_empty_sets_and_zeros_on_log_axes(folder):
    folder.experiment("sizes", {"small_size": [0, 4, 4096]}, network="loopback")
    folder.experiment("nothing", small_size=0, large_size=0, network="loopback")
    entry = {"x": "small_size", "y": "online_bytes", "log": ["x", "y"]}
    folder.manifest["report"]["figures"] = {"some": entry, "all": {**entry, "from": ["nothing"]}}
    assert "left out" not in " ".join(folder.build())
    assert [row["online_bytes"] for row in folder.table("sizes")] == ["0", "320000", "327680000"]
    assert {"some.png", "all.png"} <= {path.name for path in (folder.path / "figures").iterdir()}


def test_times_from_two_machines_are_kept_apart(folder):
    folder.experiment("lookups", network="loopback", small_size=100)
    folder.run("lookups", 2, network="loopback", small_size=100, machine="birch")
    folder.manifest["report"]["tables"]["mine"] = {"rows": ["small_size"], "values": ["online_seconds"]}
    assert "Times are from 2 machines" in folder.build()[0]
    for stem in ("lookups", "mine"):
        times = {row["machine"]: float(row["online_seconds"]) for row in folder.table(stem)}
        assert times == pytest.approx({"alder": 1.0, "birch": 1.2})


def test_a_machine_that_has_started_again_is_listed_once(folder):
    folder.experiment("lookups", repeats=2)
    (path,) = folder.path.glob("runs/*/run-2.json")
    record = json.loads(path.read_text())
    record["machine"]["memory_bytes"] += 4096
    path.write_text(json.dumps(record))
    assert folder.build()[-1].count("Processor") == 1


def test_steps_are_shown_for_a_job_that_the_variants_share(folder):
    cases = [
        {"protocol": name, "small_size": size} for name, size in (("cm25", 10), ("other", 10), ("cm25", 3))
    ]
    assert "by step, for small set 10." in " ".join(folder.experiment("e", cases=cases).build())


def test_steps_of_unlike_jobs_name_each_columns_job(folder):
    jobs = (("cm25", "lan"), ("other", "wan-10"), ("third", "wan-10"))
    folder.experiment("e", cases=[{"protocol": name, "network": link} for name, link in jobs])
    assert "by step, for lan / wan-10 / wan-10." in " ".join(folder.build())


def test_repeats_of_different_fidelity_are_kept_apart(folder):
    folder.experiment("lookups")
    folder.run("lookups", 2)
    folder.runs[-1] |= {"fidelity": "modelled", "setup_fidelity": "modelled"}
    folder.build()
    assert [row["fidelity"] for row in folder.table("lookups")] == ["emulated", "modelled"]


def test_an_insecure_protocol_is_marked_in_every_file(folder):
    folder.experiment("baseline", {"small_size": [4, 16]}, protocol="naive", preset="")
    folder.manifest["report"]["tables"]["mine"] = {"rows": ["small_size"], "values": ["online_bytes"]}
    assert "naive (insecure)" in folder.build()[0]
    for path in (folder.path / "tables").iterdir():
        assert "insecure" in path.read_text().lower() or path.name.startswith("link-probes."), path.name
    assert "Insecure" in folder.figure_text("baseline")


def test_hundreds_of_runs_are_cut_short_in_the_pdf_but_not_in_the_files(folder):
    sweep = {"small_size": list(range(1, 16)), "network": ["lan", "wan-100", "wan-10"], "queries": [1, 2, 3]}
    folder.experiment("many", {**sweep, "preset": ["fast-setup", "fast-intersection"]}, label="x" * 300)
    assert "first 120 of 270 rows" in " ".join(folder.build())
    assert len(folder.table("many")) == 270


def test_a_link_is_described_in_full(folder):
    folder.experiment("home", **{"network.up": 5e6, "network.loss": 0.01})
    text = " ".join(folder.build())
    for expected in ("Rate up 5 Mbit/s", "Rate down 100 Mbit/s", "Loss 0.01"):
        assert expected in text


def test_a_variant_has_its_own_notes_and_its_weakest_bound(folder):
    folder.experiment("variants", {"options.packed": ["false", "true"], "small_size": [4, 16]})
    for run, bound in zip(folder.runs, (-50, -45.5, -90, -80), strict=True):
        run["error_bound_log2"] = bound
    text = " ".join(folder.build())
    for expected in ("at most 2⁻⁴⁵ at most 2⁻⁸⁰", "packed on: Flooding is short."):
        assert expected in text


def test_a_study_of_hashing_alone_claims_no_verified_answers(folder):
    folder.manifest["experiments"].append({"name": "curve", "kind": "cuckoo", "swept": ["items"]})
    folder.manifest["notes"].append("Some trials of curve failed to run: out of memory")
    first = folder.build()[0]
    assert "hashing experiments only" in first
    assert "no results" in first
    assert "Every answer" not in first
