"""Runs the files in docs/frontend.md, with the packages of tests/clients."""

import re

import pytest

from graph_api.schema.root import SCHEMA
from tests.support.manual import PAGES
from tests.support.node import CLIENTS, install_packages, needs_npm, succeed

GUIDE = PAGES["docs/frontend.md"]
FILES = dict(re.findall(r"```[jt]s\n// (\S+)[^\n]*\n(.*?)```", GUIDE, re.DOTALL))
PRINTED = {name: lines for name, text in FILES.items() if (lines := re.findall(r"// → (.*)", text))}

CODEGEN = """
import { readFileSync } from "node:fs";
import { codegen } from "@graphql-codegen/core";
import * as plugin from "@graphql-codegen/typescript";
import { parse } from "graphql";
import { config } from "./scalars.js";

const schema = parse(readFileSync(new URL("schema.graphql", import.meta.url), "utf8"));
const plugins = { plugins: [{ plugin: {} }], pluginMap: { plugin } };
console.log(await codegen({ filename: "types.ts", schema, documents: [], config, ...plugins }));
"""

pytestmark = needs_npm


@pytest.fixture(scope="module")
def project(tmp_path_factory, export_site):
    install_packages()
    folder = tmp_path_factory.mktemp("guide")
    (folder / "node_modules").symlink_to(CLIENTS / "node_modules")
    (folder / "src").mkdir()
    others = {"package.json": '{"type": "module"}', "schema.graphql": SCHEMA.as_str(), "codegen.js": CODEGEN}
    for name, text in (FILES | others).items():
        (folder / name).write_text(text.replace("http://127.0.0.1:8000", export_site.url))
    return folder


def test_every_example_is_a_file_that_a_test_uses():
    assert GUIDE.count("```") == 2 * (len(FILES) + 1)  # and the command that opens the page
    assert FILES.keys() - PRINTED.keys() == {"api.js", "scalars.js", "relay.config.json", "src/Ranking.ts"}


@pytest.mark.parametrize("name", PRINTED)
def test_an_example_prints_what_the_guide_says(project, name):
    assert succeed("node", project / name, NO_COLOR="1").splitlines() == PRINTED[name]


def test_relay_compiles_the_fragment(project):
    succeed("env", "-C", project, "node_modules/.bin/relay-compiler")
    assert "digest: string" in (project / "src" / "__generated__" / "Ranking_group.graphql.ts").read_text()


def test_codegen_knows_every_scalar(project):
    assert "Long: { input: number; output: number" in succeed("node", project / "codegen.js")
