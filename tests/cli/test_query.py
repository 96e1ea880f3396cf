import csv
import io
import json

from graph_api.policy.roles import Role
from graph_api.services.tokens import create_token
from tests.support import records as make
from tests.support.people import mutation

TITLE = "query($ref: String!) { run(ref: $ref) { title } }"


async def test_an_operation_comes_from_text_a_file_or_standard_input(api, cli, tmp_path):
    run = make.run(10, title="a\x9bb")
    await api.write(*make.facts(run))
    file = tmp_path / "title.graphql"
    file.write_text(TITLE, encoding="utf-8-sig")
    variables = ("--variables", json.dumps({"ref": run.digest}))
    for operation in (TITLE, file, "-"):
        printed = (await cli("query", operation, *variables, stdin=TITLE)).stdout
        assert json.loads(printed)["data"] == {"run": {"title": "a\x9bb"}} and "\x9b" not in printed
    assert json.loads((await cli("query", TITLE, *variables, "--as-of", 1)).stdout)["data"] == {"run": None}


async def test_a_failure_has_a_cause_and_an_exit_status(cli):
    assert "nothing" in json.loads((await cli("query", "{ nothing }", status=1)).stdout)["errors"][0]["message"]
    assert "absent.graphql" in (await cli("query", "absent.graphql", status=1)).stderr
    for variables in ("{", "[]"):
        assert "--variables" in (await cli("query", TITLE, "--variables", variables, status=2)).stderr


async def test_a_mutation_needs_a_token(api, cli):
    def publish(document):
        return "query", mutation("publish"), "--variables", json.dumps({"input": {"document": document}})

    assert "UNAUTHENTICATED" in (await cli(*publish(make.OPERATION.text), status=1)).output
    assert "UNAUTHENTICATED" in (await cli(*publish(make.OPERATION.text), "--token", "wrong", status=1)).output
    assert (await api.store.view()).size == 0
    token = await create_token(api.store, "Synthetic author", Role.PUBLISHER)
    await cli(*publish("no manifest"), token=token, status=1)
    await cli(*publish(make.OPERATION.text), token=token)
    assert (await api.data("{ operations { totalCount } }"))["operations"]["totalCount"] == 1


async def test_csv_follows_the_pages_of_one_list_and_keeps_text_from_running(api, cli):
    titles = ["=1+1", " @SUM(A1)", 'a,"b"\nc', "\x1b[2J", "plain"]
    runs = [make.run(number - 2, unit="score", second=number, title=title) for number, title in enumerate(titles)]
    await api.write(*make.facts(*make.PARENTS, *runs, make.run(None, second=9, title="none")))
    query = """query($after: String) { runs(first: 2, after: $after) { totalCount nodes { ...Row } } }
               fragment Row on Run { name: title primary { value } origins { snapshot { name } } stale }"""
    header, *rows = csv.reader(io.StringIO((await cli("query", query, "--format", "csv")).stdout))
    assert header == ["name", "primary.value", "origins.snapshot.name", "stale"]
    assert [(name, value and float(value)) for name, value, *_ in reversed(rows)] == [
        ("'=1+1", -2), ("' @SUM(A1)", -1), ('a,"b"\nc', 0), ("\\u001b[2J", 1), ("plain", 2), ("none", "")
    ]  # fmt: skip
    assert {row[2] for row in rows} == {'["synthetic"]'}
    assert (await cli("query", query, "--format", "csv", "--as-of", 1)).stdout == ",".join(header) + "\n"
    for text, expected in [
        ("{ log { size } }", "found none. [NOT_A_TABLE]"),
        ("{ runs { nodes { id } } gpus { nodes { id } } }", "found runs.nodes, gpus.nodes."),
        ("{ runs {", "[GRAPHQL_PARSE_FAILED]"),
    ]:
        assert expected in (await cli("query", text, "--format", "csv", status=1)).stderr
