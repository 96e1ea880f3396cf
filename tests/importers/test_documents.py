import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_api.importers.outcomes import Refused
from tests.importers.reading_support import RUN_PAGES, excerpt, read

RECORD = json.loads((RUN_PAGES / "matrix-scalar-multiplication.txt").read_bytes().partition(b"\n")[2])
YAML = "apiVersion: kernelindex.dev/v1alpha1\nkind: SoftwareProject\nmetadata: {name: p}\nspec:\n  name: %s"


def project(name):
    spec = {"name": name}
    return {
        "apiVersion": "kernelindex.dev/v1alpha1",
        "kind": "SoftwareProject",
        "metadata": {"name": "p"},
        "spec": spec,
    }


def written(value, **layout):
    return json.dumps(value, ensure_ascii=False, **layout)


def names(outcomes):
    return [fact.manifest.spec["name"] for fact in outcomes.manifests("SoftwareProject")]


def test_kernelindexs_examples_load(shared_data):
    outcomes = read(*(shared_data / "kernelindex/examples").glob("*.yaml"))
    assert (len(outcomes.manifests()), outcomes.refused) == (15, [])


def test_a_submissions_digests_link_up(shared_data):
    outcomes = read(shared_data / "kernelindex/examples/submission.yaml")
    [run], [implementation] = outcomes.runs, outcomes.manifests("ImplementationRevision")
    links = {digest for key, digest in run.manifest.spec.items() if key.endswith("Digest")}
    assert links < {fact.manifest.digest for fact in outcomes.manifests()}
    assert (run.origin.locator, implementation.project) == ("/runs/0", "meridian-kernels")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ambiguous-duration", "whole number of nanoseconds, found '0.0000005 ms'"),
        ("bad-digest", "found 'md5:abc123'"),
        ("duplicate-key", "duplicate key 'name'"),
        ("unknown-field", "unknown field 'popularity'"),
    ],
)
def test_kernelindexs_invalid_examples_are_refused_with_their_cause(shared_data, name, cause):
    [refused] = read(shared_data / f"kernelindex/examples/invalid/{name}.yaml")
    assert cause in refused.message


LAYOUTS = {
    "lines.jsonl": lambda items: "\r\n\r\n".join(map(written, items)),
    "array.json": lambda items: "\ufeff" + written(items, indent=2),
    "joined.json": lambda items: "\n".join(written(item, indent=1) for item in items),
    "submission.json": lambda items: '{"projects": [\n' + "\n,".join(map(written, items)) + "\n]}",
    "documents.yaml": lambda items: "\ufeff# é\n---\n" + "\n---\n".join(map(written, items)) + "\n---\n",
    "submission.yaml": lambda items: "runs:\nprojects:\r\n" + "".join(f"- {written(item)} # 語\r\n" for item in items),
}


@pytest.mark.parametrize("name", LAYOUTS)
@settings(max_examples=15)
@given(st.lists(st.text('aé語😀 "\\:,{}[]#\n', max_size=8), min_size=1, max_size=3))
def test_every_layout_gives_each_record_exactly_as_written(name, texts):
    data = LAYOUTS[name]([project(text) for text in texts]).encode()
    outcomes = read(data, name=name)
    assert (names(outcomes), outcomes.refused) == (texts, [])
    assert [json.loads(excerpt(data, fact)) for fact in outcomes.manifests()] == [project(text) for text in texts]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_duplicate_key_refuses_only_its_record(name):
    text = LAYOUTS[name]([project("a"), project("b")]).replace('"name": "a"', '"name": "x", "name": "a"')
    outcomes = read(text.encode(), name=name)
    assert (names(outcomes), [refused.code for refused in outcomes.refused]) == (["b"], ["DUPLICATE_KEY"])


def test_a_yaml_record_ends_with_its_last_value():
    data = f"# é\n{YAML % '語'}  # note\n\n# next\n---\n{YAML % 'b'}\n".encode()
    facts = read(data).manifests()
    assert [(fact.origin.locator, excerpt(data, fact).decode()) for fact in facts] == [
        ("2", YAML % "語"),
        ("10", YAML % "b"),
    ]


@pytest.mark.parametrize("text", ["no", "on", "2026-08-01T12:00:00Z", "1_000", "1:30", "0b1"])
def test_yaml_is_read_with_the_core_schema(text):
    assert names(read((YAML % text).encode())) == [text]


def test_yaml_numbers_and_escapes():
    assert "found 1e-05" in read((YAML % "1e-5").encode())[0].message
    assert names(read((YAML % '"\\ud83d\\ude00"').encode())) == ["😀"]


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (YAML % "a\n" + LAUGHS, "TOO_MANY_ALIASES"),
        (YAML % "&loop [*loop]", "YAML_INVALID"),
        (YAML % ("[" * 100 + "]" * 100), "NESTING_TOO_DEEP"),
        (YAML % "!!python/name:os.getcwd", "YAML_INVALID"),
        (YAML % '"\\UFFFFFFFF"', "YAML_INVALID"),
        (YAML % "\x1b", "YAML_INVALID"),
        (YAML % ("a" * 5 * 2**20), "FILE_TOO_LARGE"),
        (written(project("a")).replace('"a"', "[" * 5000 + "]" * 5000), "NESTING_TOO_DEEP"),
        (written(project("a")).replace('"a"', "NaN"), "JSON_INVALID"),
        (written(project("a"), indent=1)[:-5], "JSON_INVALID"),
        (written({"run": RECORD["run"]}), "RECORD_INVALID"),
        (written({"runs": [RECORD["run"]]}), "RECORD_INVALID"),
        (written({"workloads": [project("a")]}), "KIND_UNEXPECTED"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_input_is_refused_and_leaves_no_snapshot(text, code):
    [refused] = read(text.encode())
    assert refused.code == code


def test_a_syntax_error_shows_the_line_and_the_text():
    [refused] = read(written(project("é"), indent=1).replace('"é"', '"é" 語').encode())
    assert (refused.place, "found '語' at column 15" in refused.message) == ("line 8", True)


def test_a_broken_first_line_costs_only_its_own_record():
    outcomes = read(f"{written(project('a'))[:-9]}\n{written(project('b'))}".encode())
    assert (names(outcomes), [refused.place for refused in outcomes.refused]) == (["b"], ["line 1"])


@settings(max_examples=200)
@given(st.sampled_from([YAML % "[a, &b {c: 1}, *b]", written({"runs": [RECORD]})]), st.data())
def test_damage_anywhere_never_raises(text, data):
    at = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.sampled_from([b"", b"\xff", b"\n", b"\0", *(char.encode() for char in '"{}[]:,&*!|?%-\\')]))
    outcomes = read(text.encode()[:at] + damage + text.encode()[at + 1 :])
    assert outcomes.manifests() or outcomes.of(Refused)


def run_origin(**metadata):
    run = {**RECORD["run"], "metadata": {"name": "run", **metadata}}
    return read(written({**RECORD, "run": run}).encode()).runs[0].origin


def test_an_origins_link_is_a_web_address_without_credentials():
    references = [{"url": "javascript:alert(1)"}, {"url": "https://someone:secret@example.invalid/run"}]
    assert run_origin(sourceRefs=references).url == "https://example.invalid/run"
