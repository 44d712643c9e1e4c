import json
import subprocess
import sys

import jsonschema
import pytest
from ruamel.yaml import YAML

from psilab.plan.check import check_study
from psilab.study import reference, shipped

STUDIES = [shipped.TEMPLATE, *shipped.studies().values()]


def test_the_reference_and_the_schema_are_current(checkout, monkeypatch):
    monkeypatch.delenv("PSILAB_ENGINE", raising=False)
    for path, text in reference.generated_files().items():
        assert (checkout / path).read_text(encoding="utf-8") == text, "run: python -m psilab.study.reference"


@pytest.fixture(scope="module")
def schema(checkout):
    content = json.loads((checkout / "configs" / "schema.json").read_text(encoding="utf-8"))
    jsonschema.Draft202012Validator.check_schema(content)
    return jsonschema.Draft202012Validator(content)


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_shipped_studies_pass_the_checks_and_the_schema(path, schema):
    assert check_study(path).kinds
    schema.validate(YAML(typ="safe").load(path))


@pytest.mark.parametrize(
    "experiment",
    [
        {"protocl": "cm25"},
        {"sets": {"small": -4}},
        {"network.rtt": 80},
        {"sweep": {"sets.smal": [4]}},
        {"options": {"packed": 3}},
    ],
    ids=str,
)
def test_the_schema_marks_slips(schema, experiment):
    assert schema.is_valid({"experiments": {"e": {}}})
    assert not schema.is_valid({"experiments": {"e": experiment}})


def test_the_manual_s_study_passes_the_checks(bench, checkout):
    (bench.folder / "hosts.csv").write_text("Domain\na.gov\n")
    (bench.folder / "suspects.txt").write_text("a.gov\n")
    example = (checkout / "docs" / "studies.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert len(check_study(bench.write(example).study).kinds) == 3


def test_init_writes_a_study_and_never_overwrites(bench):
    bench.psilab("init")
    assert "is fine" in bench.psilab("check", "study.yaml").stdout
    bench.study.write_text("mine")
    assert "exists already" in bench.psilab("init", status=2).stderr
    assert bench.study.read_text() == "mine"
    bench.psilab("init", "cm25")
    assert (bench.folder / "cm25.yaml").read_bytes() == shipped.studies()["cm25"].read_bytes()
    assert "Did you mean 'quick'?" in bench.psilab("init", "quik", status=2).stderr


def test_protocols_lists_what_the_engine_declares(bench):
    listing = bench.psilab("protocols").stdout
    assert all(name in listing for name in ("cm25", "fast-setup", "toy", "INSECURE", "cuckoo-fill"))
    assert "options.fault (none, die" in bench.psilab("protocols", "toy").stdout
    assert "Did you mean 'cm25'?" in bench.psilab("protocols", "cm52", status=2).stderr


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["check", "absent.yaml"], "absent.yaml: cannot read the study"),
        (["check", "."], "cannot read the study"),
        (["report", "absent"], "is not a results folder"),
        (["run", "study.yaml", "--cores", "0"], "not a number of cores"),
        (["run", "study.yaml", "--out", "study.yaml"], "Cannot write to"),
    ],
)
def test_bad_arguments_end_with_status_2(bench, words, says):
    assert says in bench.toy("experiments: {e: {}}").psilab(*words, status=2).stderr


def test_a_missing_engine_is_named(bench):
    bench.environment["PSILAB_ENGINE"] = "no-such-engine"
    assert "no engine at no-such-engine" in bench.psilab("protocols", status=2).stderr


def test_a_user_without_a_name_can_run_a_study(bench):
    if subprocess.run(["unshare", "--map-user=54321", "true"], check=False).returncode:
        pytest.skip("this machine has no user namespaces")
    bench.environment |= dict.fromkeys(("LOGNAME", "USER", "LNAME", "USERNAME"), "")
    nameless = ("unshare", "--map-user=54321", sys.executable, "-m", "psilab")
    bench.toy("experiments: {e: {}}").psilab("run", bench.study, "--", "runs", program=nameless)
    assert bench.rows()["e"]["status"] == "ok"
