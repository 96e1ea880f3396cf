"""No statement scans a label, or sorts more than it returns, without a `// plan:` comment that says why."""

import re
from zlib import crc32

import pytest

from graph_api.store.db.statements import FOLDER, _source
from tests.support.cases import long_after
from tests.support.manual import ROOT
from tests.support.plans import NO_PLAN, undeclared

SOURCES = {
    name: _source(name)
    for name in (path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.cypher"))
}


def outline(text):
    """Leaves out what composing renames, and what only picks properties."""
    return re.sub(r"request\.p\d+\.|\$l\d+|\$limit|\$|\bn\d+\b|\bparent\b|\s", "", text)


def made_from(source, text):
    return all(outline(piece) in text for piece in re.split(r"\{\{\w+\}\}", source))


async def test_the_check_sees_a_scan_and_an_oversized_sort(export_api, export_server):
    scan = "MATCH (run:Run) WHERE run.title = 'x' RETURN run"
    sort = "MATCH (:Workload {digest: 'x'})<-[:ON]-(run) RETURN run ORDER BY run.value LIMIT 1"
    statements = {scan: {}, sort: {}, f"// plan: scans for a reason\n{scan}": {}}
    assert await undeclared(export_server[0], statements) == {scan: ["NodeByLabelScan"], sort: ["Top"]}


@pytest.mark.parametrize("share", long_after(1, [0.15, 1]))
async def test_every_statement_is_planned_without_undeclared_scans_or_sorts(
    request, export_server, sent_statements, export_api, share
):
    """Those that the other tests of this run sent, and the rest as they stand in their files."""
    # Statements that find their nodes alike differ only in the properties that they return, so one of them will do.
    distinct = {}
    for text in sorted(sent_statements, key=len):
        finding = {outline(line) for line in text.splitlines() if re.search("(?<!OPTIONAL )MATCH|WHERE|ORDER BY", line)}
        if not text.startswith(("CREATE", "CALL db.")) and not finding <= distinct.keys():
            distinct |= dict.fromkeys(finding - distinct.keys(), text)
    chosen = [text for text in distinct.values() if crc32(text.encode()) < share * 2**32]
    assert await undeclared(export_server[0], {text: sent_statements[text] for text in chosen}) == {}

    outlines = [outline(text) for text in sent_statements]
    unsent = {text: {} for text in SOURCES.values() if not any(made_from(text, each) for each in outlines)}
    faults = await undeclared(export_server[0], unsent)
    if not ran_every_test(request.config):  # a fragment has a plan only once some test has had it put together
        faults = {text: fault for text, fault in faults.items() if fault != NO_PLAN}
    assert {name: faults[text] for name, text in SOURCES.items() if text in faults} == {}


def ran_every_test(config):
    asked = {(config.invocation_params.dir / each).resolve() for each in config.args}
    return asked & {ROOT, ROOT / "tests"} and not config.option.keyword and config.option.markexpr == ""
