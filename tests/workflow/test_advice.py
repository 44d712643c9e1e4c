import json

import pytest

from psilab.cli.advise import FILE_KEYS
from psilab.cli.main import main
from psilab.plan.check import check_study
from psilab.study.model import SetFile
from psilab.study.settings import keys_of


def advice(bench, *words):
    return json.loads(bench.psilab("advise", *words, "--json").stdout)


def test_the_ranking_is_by_predicted_time_and_leaves_the_insecure_out(bench):
    found = advice(bench, "--large", "2^18", "--small", 100, "--network", "wan-1", "--queries", 3)
    times = [entry["total_seconds"] for entry in found["ranked"]]
    assert times == sorted(times)
    assert {"cm25", "apsi", "ra18", "kkrt16"} <= {entry["protocol"] for entry in found["ranked"]}
    assert {"kiss17", "pssz15"} <= {entry["protocol"] for entry in found["ranked"]}
    assert all(entry["error_bound_log2"] <= -40 and entry["learns"] for entry in found["ranked"])
    assert found["ranked"][-1]["protocol"] == "dh"  # 32 bytes for each item, in each query
    assert "insecure" in {entry["protocol"]: entry["reason"] for entry in found["left_out"]}["naive-hash"]


def test_equal_sets_on_a_slow_link_get_rr22(bench):
    found = advice(bench, "--large", "2^18", "--small", "2^18", "--network", "wan-10")
    assert found["ranked"][0]["protocol"] == "rr22"


def test_the_study_that_it_writes_runs_what_it_ranked(bench):
    (bench.folder / "theirs.csv").write_text("Host,Seen\na.gov,1\nb.gov,2\n")
    (bench.folder / "mine.txt").write_text("b.gov\nc.gov\n")
    found = advice(bench, "--large", "theirs.csv", "--column", "Host", "--small", "mine.txt", "--union")
    bench.psilab("run", found["study"], "--out", bench.out, "--", "runs")
    rows = bench.table()
    assert [row["protocol"] for row in rows] == [entry["protocol"] for entry in found["ranked"]]
    assert {row["protocol"] for row in rows} == {"tclz23", "jsz22", "mqrpmt", "zcl23"}
    assert all(bench.output(row) == ["a.gov", "b.gov", "c.gov"] for row in rows)


def test_a_union_on_a_slow_link_goes_to_mqrpmt_for_equal_sets_and_to_tclz23_for_unequal_ones(bench):
    for small, best in (("2^20", "mqrpmt"), (100, "tclz23")):
        found = advice(bench, "--large", "2^20", "--small", small, "--network", "wan-10", "--union")
        assert found["ranked"][0]["protocol"] == best


def test_the_check_times_each_party_on_its_own_cores_as_the_advice_does(bench):
    advice(bench, "--large", 1000, "--small", 1000, "--network", "lan", "--union")
    planned = json.loads(bench.psilab("plan", "advice.yaml", "--json").stdout)
    assert {row["fidelity"] for row in planned} in ({"replayed"}, {"modelled"})


def test_many_servers_get_do_psi_beside_asking_in_turn(bench, many_servers):
    said = bench.psilab("advise", "--large", 4096, "--small", 10, "--servers", 100, "--network", "lan").stdout
    assert all(text in said for text in ("dopsi, tree", "dopsi, star", "ra18, in turn", "which of them hold"))
    assert "is fine" in bench.psilab("check", "advice.yaml").stdout


def test_it_takes_every_key_of_a_set(bench):
    assert {"file", *FILE_KEYS} == set(keys_of(SetFile))
    (bench.folder / "theirs.csv").write_bytes("1;É\n2;b\n3;B\n".encode("cp1252"))
    (bench.folder / "mine.csv").write_text("Host\nb\nc\nd\n")
    (bench.folder / "mine.txt").write_text("é\n", encoding="utf-8")
    large = ["--large", "theirs.csv", "--large-column", 2, "--large-header", "false"]
    small = ["--small", "[{file: mine.csv, column: Host}, {file: mine.txt}]"]
    assert "such as --large-encoding cp1252" in bench.psilab("advise", *large, *small, status=2).stderr
    found = advice(bench, *large, *small, "--large-encoding", "cp1252", "--fold-case")
    assert found["notes"] == ["theirs.csv has 1 duplicate, counted once."]
    choice = check_study(bench.folder / found["study"]).run_points[0].point.choice
    assert [one.size for one in (choice.large, *choice.small)] == [2, 3, 1]


@pytest.fixture
def said(bench, capsys, monkeypatch):
    """What `psilab advise` prints, run in this process."""
    monkeypatch.chdir(bench.folder)

    def said(*words, status=0):
        found = main(["advise", *map(str, words)])
        text = "".join(capsys.readouterr())
        assert found == status, text
        return " ".join(text.split())

    return said


def test_it_takes_several_columns_and_names_the_options_that_would_match_more(bench, said):
    (bench.folder / "theirs.csv").write_text("Tel,Born\n+1 202 555 0143,1990-02-01\n")
    (bench.folder / "mine.csv").write_text("Tel,Born\n(202) 555-0143,02/01/1990\n")
    files = ["--large", "theirs.csv", "--small", "mine.csv", "--column", "Tel", "--column", "Born"]
    assert "--as phone,date" in said(*files)
    files += ["--as", "phone,date", "--region", "us"]
    assert "--small-day-first true" in said(*files, status=2)
    found = json.loads(said(*files, "--day-first", "false", "--json"))
    choice = check_study(bench.folder / found["study"]).run_points[0].point.choice
    assert choice.large.packed == choice.small[0].packed


def test_it_overwrites_nothing(bench):
    (bench.folder / "advice.yaml").write_text("mine")
    assert advice(bench, "--large", 9, "--small", 3)["study"] == "advice-2.yaml"
    assert advice(bench, "--large", 9, "--small", 3)["study"] == "advice-2.yaml"
    refused = bench.psilab("advise", "--large", 9, "--small", 3, "--out", "advice.yaml", status=2)
    assert "exists already" in refused.stderr
    assert (bench.folder / "advice.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--large", "absent.txt"], "--large: there is no file 'absent.txt'"),
        (["--large", "table.csv"], "Host"),
        (["--large", "2^40"], "over the limit"),
        (["--large", 9, "--network", "wan100"], "Did you mean 'wan-100'?"),
        (["--large", 9, "--bandwidth", 100], "--bandwidth"),
        (["--large", 9, "--queries", 0], "--queries"),
        (["--large", 9, "--servers", 2, "--union"], "union is for two parties"),
        (["--large", 9, "--memory", "1kB"], "No protocol fits"),
    ],
)
def test_bad_arguments_are_named(bench, words, says):
    (bench.folder / "table.csv").write_text("Host,Seen\na.gov,1\n")
    assert says in bench.psilab("advise", "--small", 3, *words, status=2).stderr
    assert not list(bench.folder.glob("advice*"))
