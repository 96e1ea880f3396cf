"""The manual is true: its examples run, its links lead somewhere, and it names all that the code has.

Three tests elsewhere run pages of their own: explorer/test_guide.py, and for the openssl recipe
attestations/test_signed.py and ledger/test_other_tools.py.
"""

import ast
import dataclasses
import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import click
import pytest
from graphql import OperationType, get_operation_ast, parse, validate
from pydantic.alias_generators import to_camel

from graph_api.cli.demo import load_demo
from graph_api.cli.main import main
from graph_api.ledger.leaves import FACT_TYPES
from graph_api.schema.root import GRAPHQL_SCHEMA
from graph_api.settings import Settings
from graph_api.store.indexes import BOOKKEEPING
from graph_api.store.model import graph
from graph_api.store.views.registry import NODE_KINDS
from tests.support import manual
from tests.support.commands import GRAPH_API, environment, graph_api
from tests.support.manual import PAGES, ROOT
from tests.support.people import person
from tests.support.stand_ins import STAND_INS, has_stand_in, running_its_commands

ERRORS, MODEL, TUTORIAL = "docs/errors.md", "docs/data-model.md", "docs/getting-started.md"
DEMO_RUN, YOUR_KEY = "3a3d8e7f", "00000000"  # the refs in examples that the export lacks
EVERYTHING = "\n".join(PAGES.values())
SOURCES = [path.read_text(encoding="utf-8") for path in ROOT.glob("graph_api/**/*.py")]
OPERATIONS = {
    f"{page}:{number}": text for page in PAGES for number, text in enumerate(manual.fences(page, "graphql"), 1)
}
QUERIES = {
    name: text for name, text in OPERATIONS.items() if get_operation_ast(parse(text)).operation is OperationType.QUERY
}
NOT_IN_EXPORT = {
    name for name, text in QUERIES.items() if re.search(f"{DEMO_RUN}|{YOUR_KEY}|corrections|openReports", text)
}


def empty_lists(data):
    """Of the first list on each path, those that hold nothing."""
    lists = [name for name, value in data.items() if value == []]
    return lists + [name for value in data.values() if isinstance(value, dict) for name in empty_lists(value)]


async def assert_finds_something(api, query, **options):
    data = await api.data(query, **options)
    assert all(data.values()) and empty_lists(data) == [], query


def test_every_graphql_example_fits_the_schema():
    errors = {name: validate(GRAPHQL_SCHEMA, parse(text)) for name, text in OPERATIONS.items()}
    assert errors == {name: [] for name in OPERATIONS}


@pytest.mark.parametrize("name", sorted(QUERIES.keys() - NOT_IN_EXPORT))
async def test_a_query_finds_something_in_the_real_export(export_api, name):
    await assert_finds_something(export_api, QUERIES[name])


async def test_the_demo_gives_the_readmes_answer_and_is_stored_as_the_data_model_says(api):
    await load_demo(api.store)
    [query], [answer] = manual.fences("README.md", "graphql"), manual.fences("README.md", "json")
    assert await api.data(query) == json.loads(answer)

    [cypher] = manual.fences(MODEL, "cypher")
    before = dict(await api.store.database.rows(cypher, {}))
    assert sum(before.values()) == 196
    maintainer, runner = await person(api, "Maintainer", "maintainer"), await person(api, "Runner", "runner")
    run = (await api.data(f'{{ run(ref: "{DEMO_RUN}") {{ id digest environment {{ gpu {{ name }} }} }} }}'))["run"]
    key = await runner.new_key()
    await runner.rerun(run["digest"])
    await runner.do("report", run=run["digest"], text="Synthetic", contact="Synthetic")
    await maintainer.do("retract", target=run["id"], reason="Synthetic")
    for name in sorted(NOT_IN_EXPORT):
        await assert_finds_something(api, QUERIES[name].replace(YOUR_KEY, key), caller=maintainer.caller)
    before[run["environment"]["gpu"]["name"]] -= 1
    assert dict(await api.store.database.rows(cypher, {})) == {gpu: runs for gpu, runs in before.items() if runs}

    described, shared = manual.rows(MODEL, "Label") | manual.rows(MODEL, "Type"), manual.rows(MODEL, "Property")
    stored = await api.store.database.rows(
        "MATCH (each) RETURN labels(each)[0] AS name, keys(each) AS properties "
        "UNION MATCH ()-[each]->() RETURN type(each) AS name, keys(each) AS properties",
        {},
    )
    assert {(name, key) for name, keys in stored for key in keys if key not in {*described[name], *shared}} == set()


def test_the_data_model_has_every_label_with_its_key_and_every_relationship():
    keys = {kind.label: kind.key for kind in (*NODE_KINDS, *BOOKKEEPING)}
    assert dict(re.findall(r"^\| `([A-Z][a-z]\w+)` \| `(\w+)` \|", PAGES[MODEL], re.MULTILINE)) == keys

    types = {link.type for link in vars(graph).values() if isinstance(link, graph.Link)}
    types |= set(re.findall(r'\bEdge\(\s*"(\w+)"', "".join(SOURCES)))
    assert manual.rows(MODEL, "Type").keys() == types
    [picture] = manual.fences(MODEL, "mermaid")
    assert set(re.findall(r"\b[A-Z]\w+", picture)) - {"LR"} <= types | keys.keys()


async def test_the_tutorial_runs_as_written_and_then_the_other_pages_commands(api, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = [text for text in manual.shell_fences(TUTORIAL) if manual.commands(text) not in ([], [["serve"]])]
    path = f"{Path(GRAPH_API).parent}{os.pathsep}{os.environ['PATH']}"
    variables = environment(api.store.settings, url="") | {"checkout": str(ROOT), "PATH": path}
    done = subprocess.run(["sh", "-ec", "".join(steps)], env=variables, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    runs = (await api.data("{ runs { nodes { title rank } } }"))["runs"]["nodes"]
    assert [each["rank"] for each in runs if "Triton" in each["title"]] == [1, 1]
    assert all(text in done.stdout for text in ("Triton", "A trial note.", '"VALID"', "My lab"))

    token = graph_api(api.store.settings, "token", "create", "Reader", "--role", "contributor").stdout.strip()
    ran = manual.commands("".join(steps))
    for arguments in manual.commands("".join(text for page in PAGES for text in manual.shell_fences(page))):
        if arguments not in ran and not has_stand_in(arguments):
            ran.append(arguments)
            done = graph_api(api.store.settings, *arguments, token=token)
            if arguments in manual.commands("".join(manual.shell_fences(ERRORS))):
                assert (done.returncode, "REF_MALFORMED" in done.stdout) == (1, True)
            else:
                assert done.returncode == 0, (arguments, done.stdout, done.stderr)


@pytest.mark.parametrize("test", sorted(set(STAND_INS.values())))
def test_a_test_that_stands_in_for_a_command_is_in_the_default_suite_and_fails_unless_it_runs_it(test):
    file, name = test.split("::")
    body = ast.parse((ROOT / "tests" / file).read_text(encoding="utf-8")).body
    [function] = [each for each in body if getattr(each, "name", None) == name]
    assert not re.search(r"mark\.(long|skip|xfail)", " ".join(map(ast.unparse, function.decorator_list)))
    with pytest.raises(AssertionError, match="The docs count on"), running_its_commands(test):  # as conftest.py does
        pass


def parse_command(arguments):
    command = main
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        name, *arguments = arguments
        command = command.get_command(click.Context(command), name)
        assert command, f"There is no command {name}."
    for word in arguments:
        if re.fullmatch(r"\w[\w.-]{0,50}", word):
            Path(word).touch()  # it may be a file that has to exist
    command.make_context("graph-api", list(arguments)).close()


@pytest.mark.parametrize("page", PAGES)
def test_every_command_has_the_options_that_a_page_gives_it(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPH_API_TOKEN", "kpg_example")
    for arguments in manual.commands("".join(manual.shell_fences(page))):
        parse_command(arguments)
    for arguments in manual.commands("\n".join(text.replace("\n", " ") for text in manual.quoted(PAGES[page]))):
        with suppress(click.MissingParameter, click.exceptions.NoArgsIsHelpError):  # a sentence names only a part
            parse_command(arguments)


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken = []
    for link in manual.relative_links(PAGES[page]):
        file, _, anchor = link.partition("#")
        target = (ROOT / page).parent / file if file else ROOT / page
        if not target.exists() or (anchor and anchor not in manual.anchors(target.read_text(encoding="utf-8"))):
            broken.append(link)
    assert broken == []


def test_the_readme_lists_every_page():
    assert PAGES.keys() - manual.relative_links(PAGES["README.md"]) == {"README.md"}


def test_every_page_opens_with_a_command():
    openings = {page: text.partition("\n## ")[0] for page, text in PAGES.items()}
    assert [page for page, opening in openings.items() if "```sh\n" not in opening] == []


def test_the_leaves_are_documented_with_every_field():
    fields = {kind: {to_camel(each.name) for each in dataclasses.fields(fact)} for kind, fact in FACT_TYPES.items()}
    assert manual.rows("docs/byte-formats.md", "`kind`") == {kind: {kind, *names} for kind, names in fields.items()}


def test_every_setting_is_documented_and_no_other():
    settings = {name.upper() for name in Settings.model_fields}
    assert manual.rows("docs/operating.md", "Setting").keys() == settings
    read = settings | set(re.findall(r'envvar="GRAPH_API_(\w+)"', "".join(SOURCES))) | {"TEST_DATA", "TEST_NEO4J"}
    named = set(re.findall(r"GRAPH_API_(\w+)", EVERYTHING))
    assert named | settings == read


def error_codes(source):
    """The constants that are given to an error or its maker, or put in a variable, parameter or key named `code`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Name(id=name)) if re.search("Error$|Refused|refus|_failure|validator|_model", name):
                places = node.args
            case ast.Assign(targets=[ast.Name(id="code")]):
                places = [node.value]
            case ast.Dict(keys=[ast.Constant(value="code"), *_]):
                places = node.values[:1]
            case ast.arguments() if any(each.arg == "code" for each in node.args):
                places = node.defaults
            case _:
                continue
        constants = [each.value for place in places for each in ast.walk(place) if isinstance(each, ast.Constant)]
        yield from (text for text in constants if isinstance(text, str) and re.fullmatch(r"[A-Z][A-Z0-9_]{4,}", text))


def test_every_error_code_is_documented_and_no_other():
    raised = {code for source in SOURCES for code in error_codes(source)}
    assert manual.rows(ERRORS, "Code").keys() == raised


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="git lists the project's files")
def test_no_file_names_a_package_registrys_host():
    host = r"(pypi|pythonhosted|npmjs|yarnpkg|maven|sonatype|anaconda|(proxy|sum)\.golang)(\.apache)?\.(org|com)"
    found = subprocess.run(["git", "grep", "-IiEn", host], cwd=ROOT, capture_output=True, text=True)
    assert (found.returncode, found.stdout) == (1, "")
