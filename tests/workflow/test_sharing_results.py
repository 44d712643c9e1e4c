"""`psilab export`, `psilab compare`, and folders that an earlier release wrote."""

import csv
import lzma
import shutil
import zipfile

import pypdf
import pytest

from psilab_analysis.results import load_results
from psilab_records.errors import DamagedFolder
from psilab_records.files import is_stored, read_bytes

SECRETS = ("alpha.secret.example", "beta.secret.example", "gamma.secret.example")


@pytest.fixture(scope="module")
def exported(module_bench):
    (module_bench.folder / "large.txt").write_text("\n".join(SECRETS[:2]))
    (module_bench.folder / "small.txt").write_text("\n".join(SECRETS[1:]))
    module_bench.write("""
        experiments:
          names:
            protocol: jsz22
            fidelity: modelled
            sets: {large: {file: large.txt}, small: {file: small.txt}}
          curve: {kind: cuckoo, items: 50, trials: 256, hashing: {bins: 64}, options: {estimate_trials: 0}}
    """).run()
    module_bench.psilab("export", module_bench.out, "public")
    return module_bench.folder / "public"


def test_an_export_has_the_results_but_no_item_and_no_hash_of_one(module_bench, exported):
    (row,) = module_bench.table()
    assert sorted(module_bench.output(row)) == list(SECRETS)
    hidden = [*SECRETS, row["run_id"], *(path.stem for path in (module_bench.out / "sets").iterdir())]
    report = "".join(page.extract_text() for page in pypdf.PdfReader(exported / "report.pdf").pages)
    files = [path for path in exported.rglob("*") if path.is_file()]
    content = b"".join([report.encode(), *(bytes(path) + path.read_bytes() for path in files)])
    assert [text for text in hidden if text.encode() in content] == []
    (public,) = csv.DictReader((exported / "runs.csv").read_text("utf-8-sig").splitlines())
    assert public | {"run_id": row["run_id"]} == row
    assert (exported / "runs" / public["run_id"] / "run.yaml").is_file()


def test_an_export_overwrites_nothing_and_leaves_nothing_when_it_fails(module_bench, exported):
    before = sorted(module_bench.folder.iterdir())
    assert "exists already" in module_bench.psilab("export", module_bench.out, exported, status=2).stderr
    assert "not a results folder" in module_bench.psilab("export", ".", "other", status=2).stderr
    assert sorted(module_bench.folder.iterdir()) == before


def test_a_folder_does_not_differ_from_its_export(module_bench, exported):
    printed = module_bench.psilab("compare", module_bench.out, exported).stdout
    assert "Beyond the spread: 0 of" in printed
    assert "Traffic per query" in printed
    assert "Failure rate" in printed
    assert "Note" not in printed


def test_a_small_export_rebuilds_all_that_it_left_out(bench, checkout):
    bench.psilab("export", checkout / "tests/formats/1", "small", "--small")
    small = bench.folder / "small"
    assert not (small / "figures").exists() and not (small / "measurements.csv").exists()
    assert not (small / "runs").exists()
    steps = (small / "tables/servers-steps.csv").read_text()
    bench.psilab("export", small, "whole")
    bench.psilab("report", small)
    for folder in (small, bench.folder / "whole"):
        assert (folder / "tables/servers-steps.csv").read_text() == steps
        assert (folder / "figures/servers-timeline.pdf").is_file()
    packed = (small / "runs.zip").read_bytes()
    for content in (packed[:-100], packed[:200] + bytes(50) + packed[250:]):
        (small / "runs.zip").write_bytes(content)
        with pytest.raises(DamagedFolder, match=r"runs\.zip has changed"):
            load_results(small)


def test_a_small_export_keeps_only_the_traces_that_it_draws(bench, many_servers):
    bench.write("""
        defaults: {protocol: dopsi, fhe.security: none, fidelity: modelled, live_servers: 1}
        experiments:
          e: {servers: 2, sets: {large: 8, small: 2}, sweep: {network: [lan, wan-100, wan-10, wan-1]}}
    """).psilab("run", bench.study)
    bench.psilab("export", bench.out, "small", "--small")
    small = bench.folder / "small"
    assert (
        sum(name.endswith("trace-leader.json") for name in zipfile.ZipFile(small / "runs.zip").namelist()) < 4
    )
    bench.psilab("report", small)
    assert (small / "figures/e-timeline.png").read_bytes() == (
        bench.out / "figures/e-timeline.png"
    ).read_bytes()


def test_a_folder_whose_traces_are_compressed_one_by_one_opens(checkout, tmp_path):
    """As small exports of format 1 are."""
    saved = shutil.copytree(checkout / "tests/formats/1", tmp_path / "saved")
    traces = {path: path.read_bytes() for path in saved.glob("runs/*/trace-*.json")}
    for path in (*traces, saved / "measurements.csv"):
        path.with_name(f"{path.name}.xz").write_bytes(lzma.compress(path.read_bytes()))
        path.unlink()
    assert len(load_results(saved).measurements)
    assert {path: read_bytes(path) for path in traces if is_stored(path)} == traces


def test_a_folder_of_format_1_opens_whole_and_its_study_still_checks(bench, checkout):
    saved = shutil.copytree(checkout / "tests/formats/1", bench.folder / "saved")
    bench.psilab("check", saved / "study.yaml")
    bench.psilab("report", saved)
    for name in ("two-parties", "union", "servers"):
        assert (saved / "tables" / f"{name}-steps.csv").is_file()
    report = "".join(page.extract_text() for page in pypdf.PdfReader(saved / "report.pdf").pages)
    assert "Failure rate" in report
    assert "no finished point in common" not in bench.psilab("compare", saved, saved).stderr
