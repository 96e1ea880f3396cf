import io

from graph_api.importers import spilling
from graph_api.importers.files import UpstreamFile
from graph_api.importers.reading import ImportOptions, read_all
from graph_api.importers.synthetic import write_catalogue


def test_a_map_keeps_its_latest_values_across_spills(monkeypatch):
    monkeypatch.setattr(spilling, "MOST_IN_MEMORY", 7)
    held = spilling.SpillingMap()
    for number in range(100):
        held[b"%d" % (number % 30)] = ("value", number)
    assert [held.get(key) for key in (b"0", b"9", b"10", b"30")] == [("value", 90), ("value", 99), ("value", 70), None]


def test_an_export_reads_the_same_when_its_maps_spill(monkeypatch):
    write_catalogue(catalogue := io.BytesIO(), runs=200, seed=1)
    file = UpstreamFile.from_bytes(catalogue.getvalue(), "synthetic.jsonl")
    in_memory = list(read_all([file], ImportOptions()))
    monkeypatch.setattr(spilling, "MOST_IN_MEMORY", 16)
    assert list(read_all([file], ImportOptions())) == in_memory
