"""The results that psilab publishes, held against their own runs.csv."""

import re
import shutil

import pandas as pd
import pypdf
import pytest

from psilab_analysis import build_report

from .reference import PAPERS, REFERENCE, table

STUDIES = [*PAPERS, "peers"]


def timings(study):
    return table(study, "runs").drop_duplicates(["run_id", "repeat"])


def test_they_are_small():
    files = [path for path in REFERENCE.rglob("*") if path.is_file()]
    assert {path.relative_to(REFERENCE).parts[0] for path in files} == {*STUDIES, "README.md"}
    assert len(files) < 300
    assert sum(path.stat().st_size for path in files) < 30e6


@pytest.mark.parametrize("study", STUDIES)
def test_page_one_follows_from_runs_csv(study):
    timed = timings(study)
    assert set(timed["status"]) == {"ok"}
    runs = timed.drop_duplicates(["setup_cpu_seconds", "online_cpu_seconds"])
    page = " ".join(pypdf.PdfReader(REFERENCE / study / "report.pdf").pages[0].extract_text().split())
    assert f"checked {runs['queries'].sum():,} queries in {len(runs):,} runs" in page
    assert f"found {runs['false_positives'].sum():,} false positive" in page
    assert len(timed) == len(runs) or f"{len(timed):,} timings of {len(runs):,} runs" in page
    if scaled := (runs["compute_method"] == "extrapolated").sum():
        assert f"Extrapolated (‡): {scaled} runs" in page
    for fidelity, rows in timed.groupby("fidelity"):
        assert re.search(rf"{fidelity} [A-Z]\D* {len(rows):,} ", page)
        for phase in ("setup", "online"):
            errors = (rows[f"modelled_{phase}_seconds"] / rows[f"{phase}_seconds"] - 1).abs().dropna()
            assert errors.empty or f"{errors.median():.1%} {errors.max():.1%}" in page


def test_nine_in_ten_cells_are_filled_and_the_rest_say_why():
    counts = {paper: table(paper, "tables/published-cells") for paper in PAPERS}
    cells = pd.concat(table(paper, f"tables/{name}") for paper in PAPERS for name in counts[paper]["table"])
    filled = cells["measured"].notna()
    assert len(cells) == sum(one["cells"].sum() for one in counts.values()) == 2496
    assert filled.sum() == sum(one["filled"].sum() for one in counts.values()) >= 0.9 * len(cells)
    assert cells["reason"][~filled].notna().all()


def test_what_takes_under_a_minute_was_timed_on_its_link():
    timed = pd.concat(map(timings, STUDIES))
    modelled = timed[timed["fidelity"] == "modelled"]
    assert (modelled["total_seconds"] > 60).all()
    assert len(modelled) < len(timed) / 2
    widest = timed[(timed["fidelity"] == "replayed") & (timed["servers"] == 8192)]
    assert set(widest["topology"]) == {"star", "tree"}


@pytest.mark.parametrize("paper", PAPERS)
def test_a_papers_claims_rest_on_repeated_runs_and_show_the_models_error(paper):
    claims, errors = table(paper, "tables/claims"), table(paper, "tables/model-error")
    assert set(claims["repeats"]) == {5}
    assert set(errors["repeats"]) >= {5}
    assert errors["online_error"].abs().max() < 0.1


def test_a_folder_rebuilds_its_tables(tmp_path):
    kept = {path.name: path.read_bytes() for path in (REFERENCE / "cm25" / "tables").iterdir()}
    ignored = shutil.ignore_patterns("tables", "*.pdf")
    copy = shutil.copytree(REFERENCE / "cm25", tmp_path / "copy", ignore=ignored)
    build_report(copy)
    assert {name: (copy / "tables" / name).read_bytes() for name in kept} == kept
    assert (copy / "figures" / "cm25-fig2.pdf").is_file()
