import pytest

from graph_api.ledger.facts import SourceFact
from tests.importers.reading_support import RUN_PAGES
from tests.support import records as make

SEARCH = """query($text: String!, $first: Int! = 20, $after: String) {
  search(text: $text, first: $first, after: $after) {
  pageInfo { hasNextPage endCursor } nodes { id ... on Manifested { title } ... on Project { name } } } }"""
COUNTS = """query($filter: RunFilter) {
  runCounts(filter: $filter) { total gpus { value count } sources { value count } families { value count } } }"""


async def found(api, text, field="id", **options):
    return [node.get(field) for node in (await api.data(SEARCH, {"text": text}, **options))["search"]["nodes"]]


def project(slug, name):
    return make.manifest("SoftwareProject", slug, {"name": name})


async def test_the_run_pages_alone_are_searchable(api):
    await api.load(RUN_PAGES)
    for text in (
        *(
            "FrobeniusNorm",
            "frobenius norm",
            "NORM frobenius",
            "37_FrobeniusNorm_.py",
            "3A3D8E7F",
            "sha256:3a3d8e7f2a55…",
        ),
        "H100_Modal/torch/level1/37_FrobeniusNorm_.py",
    ):
        assert await found(api, text, "title") == ["FrobeniusNorm · PyTorch eager · Modal"], text
    assert await found(api, "googlenet", "title") == ["GoogleNetInceptionV1 · PyTorch eager · Lambda Labs"]
    assert await found(api, "submission/24802") == await found(api, "24802") == await found(api, "hyra") != []
    assert len(await found(api, "https://github.com/ScalingIntelligence/KernelBench")) == 4
    assert (await found(api, "h100"))[0].startswith("Gpu:")
    assert (await found(api, "kernelbench"))[0] == "Source:kernelbench"


async def test_names_are_found_in_any_script_and_nothing_is_syntax(api):
    names = {"a": "矩阵乘法小组", "b": "Ядро", "c": "Crème Brûlée", "d": "🚀 fast", "e": "Straße AND (x)"}
    await api.write(*make.facts(*(project(slug, name) for slug, name in names.items())))
    for text, slug in {"乘法": "a", "ЯДРО": "b", "creme": "c", "🚀": "d", "strasse AND (": "e"}.items():
        assert await found(api, text) == [f"Project:{slug}"]
    for text in ("", " ", "/", "*", "-creme OR zzz", 'name:"~', "\\", "$limit", "\0"):
        assert await found(api, text) == []
    assert (await api.error(SEARCH, {"text": "x" * 2001}))["code"] == "LIMIT_EXCEEDED"


async def test_the_best_match_is_first_and_pages_keep_their_position(api):
    names = ["fused rms_norm", "RMSNorm \ue000", "RMSNorm 🚀", "RMSNorm 2", "norm of rms", "rms-norm", "RMSNorm 1"]
    size = await api.write(SourceFact("s"), *make.facts(*(project(f"p{n}", name) for n, name in enumerate(names))))
    order = await found(api, "rms norm", "name")
    assert order == [names[n] for n in (5, 6, 3, 1, 2, 0, 4)]
    assert [node["name"] for node in await api.pages(SEARCH, "search", text="rms norm", first=1)] == order
    cursor = (await api.data(SEARCH, {"text": "rms norm", "first": 2}))["search"]["pageInfo"]["endCursor"]
    await api.write(SourceFact("s", "RMSNorm bench"), *make.facts(make.operation("rmsnorm")))
    assert len(await found(api, "rms norm")) == len(order) + 2
    assert await found(api, "rms norm", "name", as_of=size) == order
    rest = await api.data(SEARCH, {"text": "rms norm", "after": cursor})
    assert [node["name"] for node in rest["search"]["nodes"]] == order[2:]


@pytest.mark.parametrize("wanted", [{}, {"observedAfter": "2020-01-01T00:00:00Z"}], ids=["tallied", "counted"])
async def test_counts_follow_the_filter_and_the_position(api, wanted):
    async def counts(as_of=None, **more):
        answer = (await api.data(COUNTS, {"filter": wanted | more}, as_of=as_of))["runCounts"]
        return [answer.pop("total"), *([tuple(each.values()) for each in listed] for listed in answer.values())]

    b200 = make.environment("NVIDIA B200")
    early = await api.write(*make.facts(make.run(1), make.run(2), make.run(3, within=b200, source=None), b200))
    await api.write(*make.facts(*make.PARENTS))
    sources = [("synthetic", 2), (None, 1)]
    assert await counts() == [3, [("H100", 2), ("B200", 1)], sources, [("gemm", 3)]]
    assert await counts(gpu="h100") == [2, [("H100", 2)], sources[:1], [("gemm", 2)]]
    assert await counts(early) == [3, [(None, 2), ("B200", 1)], sources, [(None, 3)]]
    assert await counts(2) == [1, [(None, 1)], [("synthetic", 1)], [(None, 1)]]


async def test_runs_are_counted_by_language_from_when_their_implementation_is_held(api):
    late = make.implementation("2", language="triton")
    await api.write(*make.facts(*make.PARENTS, make.run(1), make.run(2, of=late), make.run(3, of=late)))
    before = (await api.store.view()).size
    await api.write(*make.facts(late))
    for position, commonest in ((before, None), (None, "triton")):
        counts = await api.data("{ runCounts { languages { value count } } }", as_of=position)
        assert counts["runCounts"]["languages"] == [{"value": commonest, "count": 2}, {"value": "cuda", "count": 1}]
