"""The parameters that the builds of Microsoft APSI are given."""

import json

import pytest
from ruamel.yaml import YAML

from psilab.peers.adapters import apsi_parameters
from psilab.peers.adapters.party import Refusal
from psilab.study import shipped


def test_the_named_sets_are_microsoft_s(real_sets):
    paths = list(real_sets.glob("apsi/*.json"))
    assert len(paths) == 36
    for path in paths:
        assert json.loads(apsi_parameters.load(path.stem, 1, 1)) == json.loads(path.read_text())


@pytest.mark.parametrize(
    ("large", "small", "name"),
    [
        (100, 1, "100K-1"),
        (100, 2, "256K-512"),
        (2**16, 5535, "1M-5535"),
        (2**20, 1024, "1M-1024-cmp"),
        (2**20 + 1, 100, "16M-1024"),
        (2**30, 4096, "256M-4096"),
    ],
)
def test_auto_takes_the_smallest_set_that_holds_both_sizes(large, small, name):
    assert apsi_parameters.load("auto", large, small) == apsi_parameters.load(name, large, small)


def test_auto_takes_a_labelled_set_for_labels():
    assert apsi_parameters.load("auto", 2**18, 1024, True) == apsi_parameters.load("1M-4096-32", 1, 1)


def test_auto_lengthens_the_table_for_more_items_than_any_set_holds():
    table = json.loads(apsi_parameters.load("auto", 2**20, 3 * 11041))["table_params"]
    assert table["table_size"] == 3 * 16384


def test_the_shipped_study_is_accepted_and_a_mistyped_name_is_not(bench):
    text = shipped.studies()["peers"].read_text()
    specs = [run.spec.computation for run in bench.write(text).plan().runs.values()]
    assert [one.parameters for one in specs if one.protocol == "spu-apsi"] == [
        {"options.parameters": "1M-5535"},
        {"options.parameters": "auto"},
    ]
    assert "Did you mean '1M-5535'?" in bench.write(text.replace("1M-5535}", "1M-5536}")).problems()


def test_a_file_is_taken_as_it_is_and_a_missing_one_is_named(tmp_path):
    (tmp_path / "own.json").write_text('{"table_params": {}}')
    assert apsi_parameters.load(str(tmp_path / "own.json"), 1, 1) == '{"table_params": {}}'
    with pytest.raises(Refusal, match=r"'1M-5536', which is no readable file.*1M-5535"):
        apsi_parameters.load("1M-5536", 1, 1)


def test_the_peers_study_gives_apsi_the_parameters_of_its_peers(bench, monkeypatch):
    monkeypatch.delenv("PSILAB_ENGINE")
    experiment = YAML(typ="safe").load(shipped.studies()["peers"])["experiments"]["polynomial"]
    *peers, ours = experiment["cases"]
    (name,) = {case["options.parameters"] for case in peers}
    (bench.folder / "theirs.json").write_text(apsi_parameters.load(name, 1, 1))
    from_file = {"protocol": "apsi", "options.parameters": "theirs.json"}
    study = {
        "defaults": {"sets": experiment["sets"], "fidelity": "modelled"},
        "experiments": {"keys": ours, "file": from_file},
    }
    plan = bench.write(json.dumps(study)).plan()
    assert len(plan.run_rows) == 2 and len({row["run_id"] for row in plan.run_rows}) == 1
