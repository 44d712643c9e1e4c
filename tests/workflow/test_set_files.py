import csv
import datetime
import gzip
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from psilab import machine
from psilab.sets import storage, text
from psilab.sets.reader import FileSpec, read_set
from psilab.sets.text import WHITE_SPACE, BadFile

CLEAN = {"a.gov", "café.fr", "c d"}
LINES = "a.gov\ncafé.fr\nc d\n"
TRICKY = ["007", "1e5", "NA", "null", "+15550100", "12345678901234567890", "0", "1.10", "TRUE", "#x", "=1+1"]


@pytest.fixture
def read(tmp_path):
    def read(data, name="set.txt", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        found = read_set(FileSpec(tmp_path / name, **options))
        (tmp_path / "stored.items").write_bytes(found.packed)
        read.found, read.notes = found, " ".join(found.notes)
        return {item.decode() for item in storage.load(tmp_path / "stored.items").texts()}

    return read


def workbook(rows, second_sheet=None, number_format=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if number_format:
        book.active["A2"].number_format = number_format
    if second_sheet:
        page = book.create_sheet("Hosts")
        for row in second_sheet:
            page.append(row)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-le"),
        LINES.encode("utf-16-be"),
        LINES.encode("utf-32"),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        LINES.rstrip(),
        LINES.replace("\n", "\n\n \t\n"),
        LINES.replace("\n", " \u00a0\u3000\n\t\u2003"),
        LINES.replace("\n", "\n\ufeff"),
        unicodedata.normalize("NFD", LINES),
        gzip.compress(LINES.encode("utf-16"), mtime=0),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, data):
    assert read(data) == CLEAN


@pytest.mark.parametrize("name", ["set.csv", "set.tsv", "SET.CSV.gz", "set.txt"])
@pytest.mark.parametrize(
    "data",
    [
        "id,Host\n1,a.gov\n2,café.fr\n3,c d\n",
        "id;Host\r\n1,5;a.gov\r\n2,5;café.fr\r\n3,5;c d",
        "id\tHost\n1\ta.gov\n2\tcafé.fr\n3\tc d\n",
        "id|Host\n1|a.gov\n2|café.fr\n3|c d\n",
        '\ufeff"Host","id"\n"a.gov","1"\n"café.fr","2;3"\n"c d","4,5"\n',
        'id, Host\n1, "a.gov" \n2, café.fr\n3, c d\n',
        "Hosts, by id; 2024\n\nid;Host\n1;a.gov\n2;café.fr\n3;c d\n",
        "Host\nid,Host\n1,a.gov\n2,café.fr\n3,c d\n",
        "\ufeffsep=;\nid;Host\n1;a.gov\n2;café.fr\n3;c d\n",
        "id, HOST \n1,a.gov\n2,café.fr\n3,c d\n",
        "id,Host,\n,,\n1,a.gov,\n2,,\n\n3\n4,café.fr,\n5,c d,,,\n",
        "Exported today\nHost\na.gov\ncafé.fr\n\nc d\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, data, name):
    assert read(gzip.compress(data.encode()) if name.endswith("gz") else data, name, column="Host") == CLEAN


def test_a_column_by_number(read):
    assert read("1;a.gov\n2;café.fr\n3;c d\n", "set.csv", column="2", header=False) == CLEAN
    assert read(LINES, "set.csv", column="1", header=False) == CLEAN


def test_what_looks_like_a_number_or_a_gap_stays_text(read):
    assert read("\n".join(TRICKY)) == set(TRICKY)
    assert read("\n".join(["id", *TRICKY]), "set.csv", column="id") == set(TRICKY)
    assert read(workbook([["id"], *([item] for item in TRICKY[:-1])]), "set.xlsx", column="id") == set(
        TRICKY[:-1]
    )


def test_only_cr_and_lf_end_a_line(read):
    assert read("a\u2028b\x0cc\x85d\n") == {"a\u2028b\x0cc\x85d"}


def test_commas_in_a_table_of_one_column_are_kept_with_a_note(read):
    assert read('name\nSmith, Ann\n"Jones, Bo"\n', "set.csv", column="name") == {"Smith, Ann", "Jones, Bo"}
    assert "commas" in read.notes


def test_another_encoding_can_be_named(read):
    assert read(LINES.encode("cp1252"), encoding="cp1252") == CLEAN


def test_a_cell_with_line_breaks_is_one_item(read):
    assert read('Host\r\n"a\r\nb"\r\nc\r\n', "set.csv", column="Host") == {"a\r\nb", "c"}
    assert "1 item with line breaks inside, the first on line 2" in read.notes


def test_duplicates_count_once(read):
    assert read("a\nb\na\n") == {"a", "b"}
    assert "1 duplicate," in read.notes


def test_case_is_kept_unless_folded(read):
    assert read("Straße\nSTRASSE\nb\n") == {"Straße", "STRASSE", "b"}
    assert read("Straße\nSTRASSE\nb\n", fold_case=True) == {"strasse", "b"}
    assert read.found.spellings == {"strasse": "Straße"}


def test_an_empty_file_is_an_empty_set(read):
    assert read("") == read("", "set.csv", column="Host") == read("Host\n", "set.csv", column="Host") == set()


def test_the_id_follows_the_items_alone(read):
    ids = []
    for data in ("a\nb\n", "b\r\na\r\nb", "a\nc\n"):
        read(data)
        ids.append(read.found.id)
    assert ids[0] == ids[1] != ids[2]


def test_workbooks(read):
    rows = [["Hosts"], [], ["id", "Host"], [1, " a.gov"], [2, None], [3, "café.fr"], [4, "c d", "aside"]]
    assert read(workbook(rows), "set.xlsx", column="host") == CLEAN
    assert read(gzip.compress(workbook(rows)), "set.xlsx.gz", column="host") == CLEAN
    for sheet in ("Hosts", "2"):
        assert read(workbook([["x"]], rows), "set.xlsx", column="Host", sheet=sheet) == CLEAN


def test_cells_of_a_workbook_read_as_they_show(read):
    rows = [["id"], [7], [15550100], [2.0], [0.1 + 0.2], [datetime.datetime(2024, 2, 1)], [True]]
    found = read(workbook(rows, number_format="000"), "set.xlsx", column="id")
    assert found == {"007", "15550100", "2", "0.3", "2024-02-01", "TRUE"}


@pytest.mark.parametrize(
    ("data", "name", "options", "line", "says"),
    [
        (b"a\r\nb\r\ncaf\xe9\r\n", "set.txt", {}, 3, "`encoding`"),
        (b"a\n" * 600_000 + b"\xff\n", "set.txt", {}, 600_001, "(ff) are not UTF-8"),
        (b"a\nb\0c\n" + b"d\n" * 9, "set.txt", {}, 2, "not text"),
        ("a\n", "set.txt", {"encoding": "klingon"}, None, "not an encoding"),
        ("id,Host\n1,a\n", "set.csv", {"column": "Domain"}, None, "columns 'id', 'Host'"),
        ("id;Host\n1;a\n", "set.csv", {}, None, "columns 'id', 'Host'"),
        ("id,Host\n1,a\n", "set.csv", {"column": "2"}, None, "header: false"),
        ("1,a\n", "set.csv", {"column": "3", "header": False}, None, "from 1 to 2"),
        ("1,5;a\n2,5;b\n", "set.csv", {"column": "2", "header": False}, 1, "sep=;"),
        ("```csv\nHost\na\n```\n", "set.csv", {"column": "Host"}, 1, "Markdown fence"),
        ("Host,Host\na,b\n", "set.csv", {"column": "Host"}, 1, "both named"),
        ('id,Host\n1,"a\n2,b\n', "set.csv", {"column": "Host"}, 2, "never closes"),
        ("name,Host\nAnn,a\nJones, Bo,b\n", "set.csv", {"column": "Host"}, 3, "3 cells"),
        ("a\n" + "é" * 32769, "set.txt", {}, 2, "64 KiB"),
        (gzip.compress(b"x" * 20_000_000, 1), "set.txt.gz", {}, 1, "64 KiB"),
        (gzip.compress(LINES.encode())[:-9], "set.txt.gz", {}, None, "cut short"),
        (workbook([["id", "Host"]]), "set.xlsx", {}, None, "columns 'id', 'Host'"),
        (workbook([["id"]]), "set.xlsx", {"column": "id", "sheet": "Shet"}, None, "Did you mean 'Sheet'"),
        (workbook([["id"], [1.2345678901234567e19]]), "set.xlsx", {"column": "id"}, 2, "15 digits"),
        (workbook([["id"], ["#N/A"]]), "set.xlsx", {"column": "id"}, 2, "#N/A"),
        ("id\n1\n", "set.xlsx", {"column": "id"}, None, "not an .xlsx"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "set.xls", {"column": "id"}, None, "old or encrypted"),
    ],
    ids=lambda value: "data" if isinstance(value, bytes) else str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_line_and_remedy(read, data, name, options, line, says):
    with pytest.raises(BadFile) as problem:
        read(data, name, **options)
    assert says in str(problem.value)
    assert problem.value.line == line


def test_an_item_of_exactly_64_kib_is_taken(read):
    assert read("id\n" + "x" * 65536, "set.csv", column="id") == {"x" * 65536}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_set_that_memory_cannot_hold_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(machine, "memory_bytes", lambda: 400_000)
    with pytest.raises(BadFile, match="limit of 300 kB"):
        read(pack("\n".join(map(str, range(100_000))).encode()))


ITEMS = st.sets(
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)
    .map(lambda item: unicodedata.normalize("NFC", item.strip(WHITE_SPACE)))
    .filter(lambda item: item and item == item.strip(WHITE_SPACE))
)


@given(ITEMS, st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.integers(4, 40))
def test_whatever_a_csv_writer_writes_is_read_back(read, monkeypatch, items, delimiter, encoding, block):
    monkeypatch.setattr(text, "_BLOCK_BYTES", block)
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([["id", "the item"], *enumerate(items)])
    assert read(table.getvalue().encode(encoding), "set.csv", column="the item") == items


@given(st.binary(max_size=200), st.sampled_from(["set.txt", "set.csv", "set.xlsx"]), st.booleans())
def test_any_bytes_give_a_set_or_a_refusal(read, data, name, header):
    try:
        items = read(data, name, column=None if name == "set.txt" else "1", header=header)
    except BadFile as problem:
        assert str(problem)
    else:
        assert all(item == item.strip(WHITE_SPACE) != "" for item in items)


def test_the_real_sets_have_their_published_sizes(read, real_sets):
    large = read((real_sets / "gov-hosts-censys.csv").read_bytes(), "large.csv", column="Domain")
    assert "1 item with line breaks" in read.notes
    small = read((real_sets / "gov-hosts-rdns.csv").read_bytes(), "small.csv", column="Domain")
    assert (len(large), len(small), len(large & small)) == (47_910, 8_896, 5_448)
