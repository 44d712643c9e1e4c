"""Predictions, and the choices of `auto`. Times are the benchmark's business."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import psilab
from psilab import locks, machine
from psilab.implementations import engine
from psilab.plan import calibration
from psilab.plan.predictions import predict
from psilab_records.columns import TOTAL_COLUMNS
from psilab_records.folder import Folder

TWO_PARTY = [name for name, one in engine.protocols().items() if not one.many_servers]
COSTS = {f"{phase}_{cost}" for phase in ("setup", "online") for cost in ("seconds", "cpu_seconds", "bytes")}


def planned(bench, *words):
    return json.loads(bench.psilab("plan", bench.study, "--json", *words).stdout)


def assert_bytes_as_predicted(bench):
    predicted = {entry["run_id"]: entry["predicted"] for entry in planned(bench)}
    for row in bench.table():
        assert set(predicted[row["run_id"]]) == {*COSTS, *TOTAL_COLUMNS, "peak_rss_bytes", "stored_bytes"}
        for column in ("setup_bytes", "online_bytes", "total_bytes"):
            expected = pytest.approx(float(row[column]), rel=0.02)
            assert predicted[row["run_id"]][column] == expected, (row["experiment"], row["protocol"], column)


def test_every_two_party_protocol_sends_what_was_predicted(bench):
    bench.write(f"""
        defaults: {{fidelity: modelled, network: wan-10, sets: {{large: 30011, small: 301}}, queries: 2}}
        experiments:
          auto: {{sweep: {{protocol: [{", ".join(TWO_PARTY)}]}}}}
          other-ways:
            sets: {{item_bits: 28, small: 7}}
            cases:
              - {{protocol: cm25, preset: fast-setup}}
              - {{protocol: clr17, options.output: large}}
              - {{protocol: tclz23, preset: sym}}
              - {{protocol: ra18, options.updates.insertions: 9000}}
              - {{protocol: apsi, servers: [{{count: 3}}, {{count: 2, large: 500}}]}}
    """).run()
    assert_bytes_as_predicted(bench)


def test_many_servers_send_what_was_predicted(bench, many_servers):
    bench.write("""
        defaults: {fidelity: modelled, fhe.security: none, servers: 5, sets: {large: 200, small: 20}}
        experiments:
          e:
            cases:
              - {protocol: dopsi}
              - {protocol: dopsi, topology: tree, fanout: 2, threshold: 6}  # else the committee is random
              - {protocol: dopsi-apsi, preset: paper}
    """).run()
    assert_bytes_as_predicted(bench)


def test_a_predicted_time_is_never_below_what_the_link_allows(bench):
    bench.write("experiments: {e: {protocol: kkrt16, network: wan-1, sets: {large: 2^18, small: 1000}}}")
    predicted = planned(bench)[0]["predicted"]
    assert predicted["online_seconds"] > predicted["online_bytes"] * 8 / 1e6 * 0.98
    assert "predicted: set-up" in bench.psilab("plan", bench.study).stdout


def test_each_objective_gets_the_least_of_its_own_cost(bench):
    bench.write("""
        experiments:
          e:
            protocol: clr17
            sets: {large: 2^20, small: 1000}
            network: lan
            sweep: {objective: [time, bytes]}
    """)
    quick, small = (entry["predicted"] for entry in planned(bench))
    assert small["setup_bytes"] + small["online_bytes"] < 0.95 * (
        quick["setup_bytes"] + quick["online_bytes"]
    )
    assert quick["setup_seconds"] + quick["online_seconds"] < small["setup_seconds"] + small["online_seconds"]


def test_a_rerun_repeats_the_choice_on_a_machine_that_would_choose_otherwise(bench, tmp_path):
    bench.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    bench.write(
        "defaults: {protocol: tclz23, fidelity: modelled}\n"
        "experiments: {e: {network: wan-1, sets: {large: 900, small: 90}}}"
    )
    bench.run()
    (first,) = bench.table()
    (cached,) = (tmp_path / "cache").glob("psilab/*.json")
    saved = json.loads(cached.read_text())
    saved["costs"]["gls254 raise"] = [[1, 1.0]]
    cached.write_text(json.dumps(saved))

    assert planned(bench)[0]["parameters"]["options.test"] == "pub"
    assert planned(bench, "--out", "elsewhere")[0]["parameters"]["options.test"] == "sym"
    assert "0 to do" in bench.run().stdout
    copy = json.loads(bench.psilab("plan", bench.out / "study.yaml", "--json", "--out", "elsewhere").stdout)
    assert copy[0]["run_id"] == first["run_id"]

    (bench.out / "calibration.json").write_text("{")
    assert "calibration.json is damaged. Delete it" in bench.psilab("plan", bench.study, status=2).stderr


def test_advice_follows_a_machine_whose_speed_has_changed(monkeypatch, tmp_path):
    costs, slowdown = calibration.of_this_machine().costs, 1
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(
        engine,
        "calibrate",
        lambda: {name: [(size, slowdown * cost) for size, cost in curve] for name, curve in costs.items()},
    )

    def predicted():
        return psilab.advise(1000, 10).set_index("protocol").loc["dh", "predicted.online_cpu_seconds"]

    first, slowdown = predicted(), 2
    assert predicted() == first
    (cached,) = tmp_path.glob("psilab/*.json")
    os.utime(cached, (0, time.time() - 3600))
    assert calibration.of_this_machine().costs == costs  # Studies go on choosing alike.
    with locks.machine_lock(True):
        assert predicted() == first
    assert predicted() == pytest.approx(2 * first)
    assert calibration.of_this_machine().costs != costs


def test_a_big_sweep_is_predicted_alike_by_children_of_a_thread(bench, monkeypatch):
    sweep = f"{{sets.large: {list(range(100, 200))}, network: [lan, wan-1]}}"
    bench.write(f"experiments: {{e: {{protocol: dh, fidelity: modelled, sets.small: 5, sweep: {sweep}}}}}")
    runs = bench.plan().runs
    monkeypatch.setattr(machine, "cores", lambda: 1)
    alone = predict(runs, None)
    assert len(alone) == 200 and all(alone.values())
    monkeypatch.setattr(machine, "cores", lambda: 2)
    monkeypatch.delattr(os, "fork")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(predict, runs, None).result() == alone


def test_a_protocol_without_a_forecast_still_plans(bench):
    assert planned(bench.toy("experiments: {e: {}}"))[0]["predicted"] is None


def test_runs_on_several_modelled_links_share_one_execution(bench):
    bench.toy("experiments: {e: {sweep: {network: [lan, wan-1]}}}").run()
    fast, slow = bench.table()
    assert fast["online_cpu_seconds"] == slow["online_cpu_seconds"]
    assert float(slow["online_seconds"]) > 0.04 > float(fast["rtt"])
    assert not list(bench.out.glob(".psilab/**/*.items"))


def test_repeats_are_timed_in_rounds(bench):
    bench.toy("experiments: {e: {repeats: 3, sweep: {sets.large: [100, 1000, 10000]}}}").run()
    folder = Folder(bench.out)
    ended = [
        (folder.measurements(row["run_id"], int(row["repeat"])).stat().st_mtime_ns, row["repeat"])
        for row in bench.table()
    ]
    assert "".join(repeat for _, repeat in sorted(ended)) == "111222333"
