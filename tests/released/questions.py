"""Questions for a served store, over HTTP alone. Release 0.1 runs this file too, so it imports nothing of ours."""

import json
import random
from contextlib import suppress

import httpx

MOST_PAGES = 3
PAGE = "totalCount pageInfo { hasNextPage endCursor }"
RUN = """digest rank gapToLeader exclusions evidenceLevel lacks logIndex supersededBy { digest } repeats { digest }"""
GROUP = f"""id key profile metric unit leader {{ digest }} recordHistory(first: 30) {{ totalCount nodes {{ digest }} }}
  ranking(first: 30) {{ totalCount nodes {{ {RUN} }} }} runs(first: 5) {{ totalCount nodes {{ digest }} }}"""
SOME_RUNS = "runs(first: 5, filter: $filter) { totalCount nodes { digest } }"
CLAIM = "digest kind text standing signature depth endorserCount author { name } key { retiredAt compromisedSince }"
FINDINGS = [
    "OPERATION_MISMATCH",
    "MISSING_MANIFEST",
    "SHARED_SOURCE_CODE",
    "IMPLAUSIBLE_LEAD",
    "INCONSISTENT_STATISTICS",
    "REPEATED_MEASUREMENT",
    "CONTESTED_LEADER",
]
LISTS = [
    "workloads",
    "implementations",
    "operations",
    "projects",
    "protocols",
    "environments",
    "gpus",
    "sources",
    "snapshots",
]

# One that takes `$after` is followed from page to page.
QUERIES = {
    "runs": f"""query($filter: RunFilter, $after: String) {{
      runs(filter: $filter, first: 40, after: $after) {{ {PAGE} nodes {{ {RUN} }} }} }}""",
    "runCounts": """query($filter: RunFilter) { runCounts(filter: $filter) {
      total gpus { value count } sources { value count } families { value count } } }""",
    "leaders": f"""query($lacking: [EvidenceGap!], $after: String) {{
      leaders(lacking: $lacking, first: 100, after: $after) {{ {PAGE} nodes {{ digest lacks }} }} }}""",
    "findings": f"""query($kind: FindingKind, $after: String) {{
      findings(kind: $kind, first: 50, after: $after) {{ {PAGE} nodes {{ kind message subject {{ id }} }} }} }}""",
    "groups": f"""query($after: String) {{
      comparisonGroups(first: 10, after: $after) {{ {PAGE} nodes {{ {GROUP} }} }} }}""",
    "ranking": f"""query($ref: String!, $filter: RunFilter, $after: String) {{ comparisonGroup(ref: $ref) {{
      ranking(filter: $filter, first: 100, after: $after) {{ {PAGE} nodes {{ digest rank gapToLeader }} }} }} }}""",
    "run": f"""query($ref: String!) {{ run(ref: $ref) {{
      {RUN} title status observedAt primary {{ value unit }} baseline {{ speedup }} source {{ slug }}
      sourceNative {{ source externalId }} findings {{ kind message }} corrections {{ id kind reason createdAt }}
      origins {{ locator externalId url excerpt logIndex snapshot {{ name importedAt }} }} logEntry {{ leaf }}
      provenance {{ nodes {{ id }} edges {{ from to kind }} }} comparisonGroup {{ {GROUP} }}
      attestations {{ totalCount nodes {{ {CLAIM} }} }}
      reports {{ totalCount nodes {{ text contact outcome }} }} }} }}""",
    "parents": f"""query($ref: String!, $filter: RunFilter) {{ run(ref: $ref) {{
      implementation {{ title language {SOME_RUNS} project {{ slug implementations {{ totalCount }} {SOME_RUNS} }} }}
      protocol {{ title {SOME_RUNS} }} source {{ name {SOME_RUNS} }} origins {{ snapshot {{ {SOME_RUNS} }} }}
      environment {{ product {SOME_RUNS} gpu {{ name environments {{ totalCount }} {SOME_RUNS} }} }}
      workload {{ title {SOME_RUNS} comparisonGroups {{ totalCount nodes {{ id }} }}
        acrossGpus {{ gpu {{ name }} runCount groups {{ totalCount nodes {{ id }} }} }}
        operation {{ aliases {SOME_RUNS} workloads {{ totalCount }} implementations {{ totalCount }} }} }} }} }}""",
    "impact": f"""query($ref: String!, $filter: RunFilter, $after: String) {{ impact(ref: $ref) {{
      subject {{ id }} {SOME_RUNS} recordsAtStake(first: 50, after: $after) {{ {PAGE} nodes {{ id }} }} }} }}""",
    "search": """query($text: String!, $after: String) {
      search(text: $text, first: 20, after: $after) { pageInfo { hasNextPage endCursor } nodes { id } } }""",
    "attestations": f"""query($after: String) {{ attestations(first: 40, after: $after) {{ {PAGE} nodes {{
      {CLAIM} run {{ digest }} chain {{ digest }} responses(first: 5) {{ totalCount nodes {{ digest }} }}
      descendants(first: 10) {{ totalCount nodes {{ digest standing }} }} endorsements {{ totalCount }} }} }} }}""",
    "moderation": """{ corrections(first: 100) { totalCount nodes { id kind target { id } author { id name } } }
      reports { totalCount nodes { digest text outcome } } openReports { totalCount nodes { digest } } }""",
    "lists": "{ log { size rootHash } "
    + " ".join(f"{name}(first: 30) {{ totalCount nodes {{ id }} }}" for name in LISTS)
    + " }",
    "changes": """subscription($from: Long, $group: String, $workload: String, $records: Boolean! = false) {
      changes(after: $from, group: $group, workload: $workload, newRecordsOnly: $records) {
        logIndex kind time subject { id } } }""",
}
SUBJECT = """query($ref: String!) { run(ref: $ref) { digest title status observedAt logIndex comparisonGroup { key }
  source { slug } origins { externalId url snapshot { digest } } protocol { digest } environment { digest gpu { name } }
  implementation { digest title project { slug } } workload { digest operation { digest family } } } }"""


def filters_for(run):
    workload, origin = run["workload"], run["origins"][0]
    filters = {
        "gpu": (run["environment"]["gpu"] or {}).get("name"),
        "source": (run["source"] or {}).get("slug"),
        "externalId": origin["externalId"],
        "upstreamUrl": origin["url"],
        "project": (run["implementation"]["project"] or {}).get("slug"),
        "operationFamily": (workload["operation"] or {}).get("family"),
        "status": run["status"],
        "observedAfter": run["observedAt"],
        "observedBefore": run["observedAt"],
    }
    return [(name, value) for name, value in filters.items() if value]


def questions(server, digests, positions):
    """[name, variables, position] for each. They are about the runs with these digests, and what those rest on."""
    chance, runs = random.Random(0), [server.data(SUBJECT, {"ref": digest})["run"] for digest in digests]
    levels = [("minEvidence", level) for level in ("REPRODUCIBLE", "VERIFIED", "REPLICATED")]

    def some_filter(run):
        return dict(chance.sample([*filters_for(run), chance.choice(levels)], chance.choice([0, 1, 1, 1, 2, 2, 3])))

    for at in positions:
        asked = [(name, {}) for name in ("runs", "runCounts", "groups", "attestations", "moderation", "lists")]
        asked += [("findings", {"kind": kind}) for kind in (None, *FINDINGS)]
        gaps = ["COMMIT", "LICENSE", "CUDA_VERSION", "RAW_SAMPLES"]
        asked += [("leaders", {"lacking": each}) for each in (None, chance.sample(gaps, 1), chance.sample(gaps, 2))]
        asked += [(name, {"filter": dict([chance.choice(levels)])}) for name in ("runs", "runCounts")]
        held = [run for run in runs if run["logIndex"] < at]
        for run in (*chance.sample(held, min(4, len(held))), chance.choice(runs)):
            ref, group = run["digest"], run["comparisonGroup"]["key"]
            parents = [run[name] for name in ("implementation", "protocol", "environment", "workload")]
            words = f"{run['title']} {run['implementation']['title']}".split()
            asked += [(name, {"filter": some_filter(run)}) for name in ("runs", "runs", "runCounts", "runCounts")]
            asked += [("run", {"ref": ref}), ("parents", {"ref": ref, "filter": some_filter(run)})]
            asked += [("ranking", {"ref": group, "filter": each}) for each in (None, some_filter(run))]
            for parent in chance.sample([*parents, run["origins"][0]["snapshot"]], 2):
                asked.append(("impact", {"ref": parent["digest"], "filter": some_filter(run)}))
            asked.append(("search", {"text": chance.choice([ref[7:17], *chance.choices(words, k=3)])}))
        yield from ([name, variables, at] for name, variables in asked)
    yield ["changes", {"from": max(positions) - 600}, None]
    yield ["changes", {"from": -1, "records": True}, None]
    for run in chance.sample(runs, 2):
        yield ["changes", {"from": -1, "group": run["comparisonGroup"]["key"]}, None]
        yield ["changes", {"from": -1, "workload": run["workload"]["digest"]}, None]


def answer(server, token, name, variables, at):
    if name == "changes":
        return _events(server, variables)
    pages, cursors = [], [None]
    while cursors and len(pages) < MOST_PAGES:
        after = {"after": cursors.pop()} if "$after" in QUERIES[name] else {}
        body = server.post(QUERIES[name], variables | after, token=token, asOf=at).text

        def without_cursor(each, cursors=cursors):
            """Cursors are opaque, so they may differ."""
            if (cursor := each.pop("endCursor", None)) and each["hasNextPage"]:
                cursors.append(cursor)
            return each

        page = json.loads(body, object_hook=without_cursor)
        codes = [error["extensions"]["code"] for error in page.get("errors", ())]
        pages.append({"data": page.get("data"), "errors": codes})
    return pages


def _events(server, variables):
    """All that come before the stream falls silent."""
    events, body = [], {"query": QUERIES["changes"], "variables": variables}
    stream = server.http.stream("POST", "/graphql", json=body, headers={"accept": "text/event-stream"}, timeout=10)
    with suppress(httpx.ReadTimeout), stream as response:
        for line in response.iter_lines():
            if line.startswith("data: {"):
                event = json.loads(line.removeprefix("data: "))
                events.append({"data": event.get("data"), "errors": event.get("errors", [])})
    return events
