"""The profile kubernetes, against a kubectl that runs each job here. It shares the rules with slurm."""

import json
import os
import sys

import pytest

KUBECTL = """#!{python}
import json, os, subprocess, sys
from pathlib import Path

jobs = Path(__file__).parent
if sys.argv[1] == "create":
    job = json.load(sys.stdin)
    container = job["spec"]["template"]["spec"]["containers"][0]
    os.environ["PSILAB_MACHINE"] = "node-7"
    done = subprocess.run(container["command"], stdout=sys.stderr)
    job["status"] = {{"failed" if done.returncode else "succeeded": 1}}
    (jobs / (job["metadata"]["name"] + ".json")).write_text(json.dumps(job))
elif sys.argv[1] == "get":
    print((jobs / (sys.argv[3] + ".json")).read_text())
"""


@pytest.fixture
def cluster(bench):
    folder = bench.folder / "cluster"
    folder.mkdir()
    (folder / "kubectl").write_text(KUBECTL.format(python=sys.executable))
    (folder / "kubectl").chmod(0o755)
    bench.environment |= {
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        "PSILAB_MOUNT": str(bench.folder),
    }
    bench.environment |= {"PSILAB_IMAGE": "psilab", "PSILAB_CLAIM": "results"}
    return folder


def test_runs_and_trials_become_jobs_with_their_own_needs(bench, cluster):
    bench.toy("""
        experiments:
          e: {threads: {large: 1000}, timeout: 20 min}
          fits: {queries: 3, sets: {large: 20000}}
          curve: {kind: bin-load, items: 100, hashing: {bins: 16}}
    """)
    bench.psilab(
        "run", bench.study, "--profile", "kubernetes", "--", "runs", "--seconds-between-status-checks", 1
    )
    rows = bench.rows()
    assert (rows["fits"]["status"], rows["fits"]["machine"]) == ("ok", "node-7")
    assert (rows["e"]["status"], rows["e"]["machine"]) == ("skipped", "node-7")
    assert bench.table("hashing")

    def pods(rule):
        return [
            json.loads(path.read_text())["spec"]["template"]["spec"]
            for path in cluster.glob(f"psilab-{rule}-*")
        ]

    timed = {pod["containers"][0]["resources"]["limits"]["cpu"]: pod for pod in pods("run-protocol")}
    assert set(timed) == {"2", "1001"}
    assert 20 * 60 < timed["1001"]["activeDeadlineSeconds"] < timed["2"]["activeDeadlineSeconds"]
    assert all("podAntiAffinity" in pod["affinity"] for pod in timed.values())
    assert [pod["containers"][0]["resources"]["limits"]["cpu"] for pod in pods("trials")] == ["1"]
    assert len(pods("make-set")) == 1  # The sets of the queries are too small to be worth a job.


def test_a_missing_setting_is_named(bench, cluster):
    del bench.environment["PSILAB_CLAIM"]
    said = bench.toy("experiments: {e: {}}").psilab("run", bench.study, "--profile", "kubernetes", status=2)
    assert "set PSILAB_CLAIM to" in said.stderr
