import csv
import io
import re

import pytest

from tests.importers.reading_support import read
from tests.importers.samples import LIGER, LIGER_HEADER, LIGER_ROW, TABLE, TABLE_OPTIONS


def table(text, **options):
    return read(text.encode(), name="add.csv", **TABLE_OPTIONS | options)


def resaved(text, cell=str, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(map(cell, row) for row in csv.reader(io.StringIO(text)))
    return saved.getvalue()


def test_ligers_file_gives_its_speed_rows(shared_data):
    outcomes = read(shared_data / "liger/all_benchmark_data.csv")
    assert (len(set(outcomes.digests())), len(outcomes.digests("WorkloadCase"))) == (1649, 244)
    groups = {(run["workloadDigest"], run["protocolDigest"], run["environmentDigest"]) for run in outcomes.specs()}
    assert (len(groups), outcomes.skipped.total(), outcomes.refused) == (735, 799, [])
    protocols = {digest[7:19] for digest in outcomes.digests("BenchmarkProtocol")}
    assert protocols == {"a79eaf4df66c", "080e6e66e4ec", "5b02ee9a2140"}
    assert outcomes.source_of(outcomes.runs[0]).license == "BSD-2-Clause"


def test_dtypes_never_merge_and_own_rows_get_no_licence():
    outcomes = read(LIGER.encode())
    assert len(set(outcomes.digests("WorkloadCase"))) == 2
    assert "BSD" not in outcomes.logged
    assert outcomes.excerpt(outcomes.runs[0]).decode() == LIGER_ROW.strip()


def test_an_unchanged_row_keeps_its_digest_in_a_later_revision():
    later = (
        LIGER_HEADER
        + "<<<<<<< HEAD\n"
        + LIGER_ROW.replace("0.25", "nan")
        + LIGER_ROW.replace("0.25", "0.3")
        + LIGER_ROW
    )
    outcomes, [first, _] = read(later.encode()), read(LIGER.encode()).digests()
    assert [digest == first for digest in outcomes.digests()] == [False, True]
    assert [refused.place for refused in outcomes.refused] == ["line 2"]
    assert outcomes.skipped == {"missing results, such as NaN or inf": 1}


SAVED = {
    "byte order mark": lambda text: "\ufeff" + text,
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: resaved(text, delimiter="\t"),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL),
    "decimal commas": lambda text: resaved(text, lambda cell: re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell), delimiter=";"),
    "title": lambda text: "sep=,\nRésultats, août\n\n" + text,
    "empty rows and columns": lambda text: text.replace("\n", ",,\n,,,\n\n"),
    "upper-case header": lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
    "upper-case names": lambda text: text.replace("norm,liger,forward", "NORM,Liger,Forward"),
    "slashes in dates": lambda text: text.replace("2026-08-01", "2026/08/01"),
    "full-width digits": lambda text: text.replace("1024", "１０２４"),
    "header again": lambda text: text + text.partition("\n")[0],
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(save):
    for reader, text in ((table, TABLE), (lambda text: read(text.encode()), LIGER)):
        outcomes = reader(save(text))
        assert (outcomes.digests(), outcomes.refused) == (reader(text).digests(), [])
        assert all(run.manifest.digest in outcomes.again(run) for run in outcomes.runs)


def test_a_number_that_reads_two_ways_is_not_guessed():
    text = "N;Triton;Torch\n1;1.250;2\n"
    assert "--decimal-mark" in table(text).refused[0].message
    assert [table(text, decimal_mark=mark).specs()[0]["measurements"][0]["value"] for mark in ".,"] == [1.25, 1250]


def test_a_row_of_totals_is_not_taken_for_a_problem():
    outcomes = table(TABLE + "Total,3.75,1235\n")
    assert (outcomes.digests(), outcomes.refused[0].place) == (table(TABLE).digests(), "line 4")


def test_a_table_claims_only_what_the_user_states():
    assert table(TABLE, unit="µs").specs()[0]["measurements"] == [
        {"metric": "latency", "unit": "ns", "statistic": "unspecified", "value": 1250}
    ]
    assert table(TABLE, unit="ms", statistic="median").specs()[0]["timing"]["latencyNs"] == {"median": 1_250_000}


def test_spellings_of_one_unit_give_the_same_runs():
    for unit, *others in ("ns", "nanoseconds", "nsec"), ("s", "Seconds"), ("GB/s", "gb/s", "gb_s"):
        assert [table(TABLE, unit=other).digests() for other in others] == [table(TABLE, unit=unit).digests()] * len(
            others
        )
    assert table(TABLE, unit="GB/s").specs()[0]["measurements"][0]["unit"] == "gb_s"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"unit": None}, "--unit"),
        ({"unit": "apples"}, "--unit"),
        ({"unit": "Gb/s"}, "capital B"),
        ({"gpu": None}, "--gpu"),
        ({"axis_column": ("M",)}, "'M'"),
    ],
)
def test_a_refused_table_names_what_is_wrong(options, named):
    [refused] = table(TABLE, **options)
    assert named in refused.message
