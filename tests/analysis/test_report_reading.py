"""A report is short and legible, explains its terms, and names a winner only against a rival."""

import pytest

from psilab_analysis.document import Facts, Figure, Heading, Paragraph, Table, Terms, cells

RIVALS = [{"protocol": "cm25", "options.packed": "true"}, {"protocol": "other", "options.packed": "false"}]
MAP = {"network": ["wan-100", "wan-10"], "large_size": [10, 99]}


def blocks_of(document):
    parts = (*document.sections, *document.appendix)
    return [*document.summary, *(block for section in parts for block in section.blocks)]


def named(document, name, kind=Table):
    return next((one for one in blocks_of(document) if isinstance(one, kind) and one.name == name), None)


def prose(blocks):
    return " ".join(f"{block.lead} {block.text}" for block in blocks if isinstance(block, Paragraph))


def shown(row):
    return [(cell.text, cell.detail) for cell in cells(row)]


def test_page_one_answers_four_questions(folder):
    summary = folder.experiment("duel", cases=RIVALS).compose().summary
    assert [block.text for block in summary if isinstance(block, Heading)] == [
        *("What was run", "Were the answers right?", "What was found", "How the times were obtained"),
        "Terms",
    ]


def test_a_winner_comes_with_its_lead_and_the_fidelity(folder):
    document = folder.experiment("duel", cases=RIVALS, network="loopback", small_size=100).compose()
    # Both set-ups take 0.12 s and 11 x 2^20 bytes. A query takes 1 s and 8 MB, or a tenth when packed.
    assert shown(named(document, "rankings").rows[0]) == [
        ("100 against 911,705 items", "loopback, emulated"),
        ("cm25: 220 ms", "other: 5.09× as long"),
        ("cm25: 100 ms", "other: 10.0× as long"),
        ("cm25: 12.3 MB", "other: 1.58× as much"),
    ]
    assert "cm25 was quickest; cm25 sent least" in prose(document.summary)


@pytest.mark.parametrize(
    "unlike",
    [
        *({"item_bits": 64}, {"small_size": 5}, {"threads": 2}, {"network": "lan"}, {"machine": "birch"}),
        *({"queries": 2}, {"protocol": "naive"}, {"security_bits": 0}, {"status": "failed"}),
    ],
    ids=lambda unlike: next(iter(unlike)),
)
def test_no_winner_without_a_rival_on_like_terms(folder, unlike):
    same = {"item_bits": 32, "small_size": 4, "threads": 1, "network": "wan-100", "queries": 1}
    document = folder.experiment("duel", cases=[same | RIVALS[0], same | RIVALS[1] | unlike]).compose()
    assert named(document, "rankings") is None
    assert ("Set sets.item_bits" in prose(document.summary)) == ("item_bits" in unlike)


def test_rivals_whose_repeats_overlap_are_level(folder):
    folder.experiment("duel", {"protocol": ["cm25", "other"]}, repeats=3)
    for run in folder.runs[3:]:
        run["online_seconds"] *= 1.02
    document = folder.compose()
    assert named(document, "rankings").data["level"].tolist() == [True] * 3
    assert "no rival was quickest by a clear margin" in prose(document.summary)


def test_the_map_of_winners_leaves_out_a_place_without_a_rival(folder):
    folder.experiment("map", MAP, RIVALS)
    folder.runs[-1]["status"] = "failed"
    table = named(folder.compose(), "map-winners")
    assert table.data["runner_up"].tolist() == ["other"] * 3
    assert not table.in_pdf  # The map says the same.


def test_page_one_counts_each_fidelity_and_gives_the_models_error(folder):
    folder.experiment("e", {"small_size": [1, 2, 3]}, fidelity="replayed", setup_fidelity="modelled")
    folder.experiment("same", {"small_size": [1]}, fidelity="replayed", setup_fidelity="modelled")
    for run, factor in zip(folder.runs, (1.01, 0.98, 1.3, 1.01), strict=True):
        run["modelled_online_seconds"] = factor * run["online_seconds"]
        run["modelled_setup_seconds"] = run["setup_seconds"]
    folder.experiment("slow", small_size=9, fidelity="modelled", setup_fidelity="modelled")
    (table,) = (one for one in folder.compose().summary if isinstance(one, Table))
    assert {row[0]: shown(row[2:]) for row in table.rows} == {
        "replayed": [("3", ""), ("–", ""), ("2.0%", "30.0%")],
        "modelled": [("1", ""), ("–", ""), ("–", "")],
    }
    assert "In 3 more, only the set-up was modelled" in table.notes[0]


def test_the_papers_tables_come_first_and_are_not_repeated(folder):
    folder.experiment("own").experiment("fills", {"small_size": [4, 16]}, compare_with=["cm25-table4"])
    folder.experiment("headline", repeats=3, compare_with=["cm25-table4"])
    folder.manifest["report"]["tables"]["mine"] = {"rows": ["small_size"], "values": ["online_bytes"]}
    document = folder.compose()
    starts = ["Findings", "cm25, Table IV", "Figures and tables that", "own"]
    assert all(one.title.startswith(start) for one, start in zip(document.sections, starts, strict=True))
    assert [one.title for one in document.appendix[:3]] == ["own: details", "fills", "headline"]
    in_pdf = {name: named(document, name).in_pdf for name in ("own", "fills", "fills-steps", "headline")}
    assert in_pdf == {"own": True, "fills": False, "fills-steps": False, "headline": True}
    assert not named(document, "fills", Figure).in_pdf


def test_an_experiment_that_fills_no_published_cell_shows_its_own_results(folder):
    document = folder.experiment("misfit", large_size=5, compare_with=["cm25-table4"]).compose()
    assert document.sections[-1].title == "misfit"
    assert named(document, "misfit").in_pdf


def test_a_term_is_spelled_out_once_where_it_first_stands(folder):
    document = (
        folder.experiment("e", label="An OPRF", network="lan").experiment("NPM", cases=RIVALS).compose()
    )

    def terms(blocks):
        return [entry for block in blocks if isinstance(block, Terms) for entry in block.entries]

    first = dict(terms(document.summary))
    assert first["lan"] == "a link with 10 Gbit/s and a round trip of 0.2 ms."
    assert {"OPRF", "cuckoo hashing", "MB"} <= first.keys()
    assert "NPM" in dict(terms(document.sections[1].blocks))
    every = [name for name, _ in terms(blocks_of(document))]
    assert len(every) == len(set(every))
    assert "CKKS" not in every


def test_parameters_that_vary_give_a_range_and_their_file_has_each(folder):
    document = folder.experiment("e", {"large_size": [3000, 100, 2**20, 500]}).compose()
    facts = dict(
        entry for one in document.appendix[0].blocks if isinstance(one, Facts) for entry in one.entries
    )
    assert (facts["Large set"], facts["Bins"]) == ("100 to 2²⁰", "128 to 2²¹")
    assert named(document, "e-parameters").data["hashing.bins"].tolist() == [4096, 128, 2**21, 512]


@pytest.mark.parametrize(("rival", "is_short"), [("other", True), ("cm25", False)])
def test_many_parameters_stay_out_of_a_name_that_is_clear_without_them(folder, rival, is_short):
    keys = [f"options.{letter}" for letter in "abcdef"]
    cases = [{"protocol": name} | dict.fromkeys(keys, value) for value, name in enumerate(["cm25", rival])]
    table = named(folder.experiment("e", cases=cases).compose(), "e")
    names = [shown(row)[0][0] for row in table.rows]
    assert len(set(names)) == 2
    assert (names == ["cm25", rival]) == is_short
    assert table.data["options.f"].tolist() == [0, 1]


def test_the_limit_that_chose_a_fidelity_names_no_run(folder):
    cases = [{"network": "lan", "model_above": 3600}, {"network": "wan-10", "model_above": 60}]
    table = named(folder.experiment("e", cases=cases).compose(), "e")
    assert "Model above" not in [cell.text for row in table.header for cell in cells(row)]
    assert table.data["model_above"].tolist() == [3600, 60]


def test_a_setting_of_some_links_is_not_given_for_all(folder):
    folder.experiment("e", cases=[{"network": "lan"}, {"network": "lossy", "network.loss": 0.01}])
    folder.manifest["experiments"][0]["swept"] = ["network"]
    assert ("Loss", "0.01 (in some runs)") in folder.compose().appendix[0].blocks[0].entries


def test_no_type_is_under_seven_points_and_no_column_is_lost(folder):
    sizes = list(range(101, 131))
    folder.experiment("wide", {"small_size": sizes}, network="loopback")
    folder.experiment("map", MAP, RIVALS, repeats=2)
    union = {"protocol": "tclz23", "preset": "pub", "small_size": 1024, "item_bits": 128, "network": "lan"}
    folder.experiment("union", {"large_size": [2**10, 2**20]}, compare_with=["tclz23-table3"], **union)
    entry = {"from": ["wide"], "rows": ["network"], "columns": ["small_size"], "values": ["online_bytes"]}
    folder.manifest["report"]["tables"]["mine"] = entry
    first, second, *rest = folder.build()
    assert "Terms" in first
    assert second.startswith("Contents")
    text = " ".join([second, *rest])
    assert "of its columns" in text
    assert all(
        f"{size * 0.08:.{2 if size < 125 else 1}f}" in text.partition("tables/wide")[0] for size in sizes
    )
    fonts = folder.type_sizes()
    assert any(name.endswith("+DejaVuSans") for name in fonts), "The figures' text was not read."
    assert min(fonts.values()) == 7
