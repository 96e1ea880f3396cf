// Relay's compiler and graphql-codegen, on the schema that the server at GRAPHQL_URL gives by introspection.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { codegen } from "@graphql-codegen/core";
import * as typescript from "@graphql-codegen/typescript";
import * as operations from "@graphql-codegen/typescript-operations";
import { buildClientSchema, getIntrospectionQuery, parse, printSchema } from "graphql";

const response = await fetch(process.env.GRAPHQL_URL, {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ query: getIntrospectionQuery() }),
});
const schema = buildClientSchema((await response.json()).data);

function compile(t, tool, toolArguments, files) {
  const folder = mkdtempSync(join(tmpdir(), "client-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const command = join(import.meta.dirname, "node_modules", ".bin", tool);
  const { status, stdout, stderr } = spawnSync(command, toolArguments, { cwd: folder, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return folder;
}

test("Relay compiles @refetchable on every node type and @connection on every connection", (t) => {
  const parents = [schema.getQueryType(), ...schema.getPossibleTypes(schema.getType("Node"))];
  const fragments = parents.flatMap((parent) => {
    const pages = Object.values(parent.getFields()).filter(
      ({ type, args }) =>
        /Connection!?$/.test(type) && args.every((each) => !/!$/.test(each.type) || each.name === "first"),
    );
    const paged = pages.map(
      ({ name }) => `fragment app_${parent}_${name} on ${parent} @refetchable(queryName: "More${parent}${name}")
        @argumentDefinitions(first: {type: "Int", defaultValue: 20}, after: {type: "String"}) {
          ${name}(first: $first, after: $after) @connection(key: "app_${name}") { edges { node { __typename } } }
        }`,
    );
    const again = `fragment app_${parent} on ${parent} @refetchable(queryName: "Again${parent}") { id }`;
    return parent === schema.getQueryType() ? paged : [again, ...paged];
  });
  const folder = compile(t, "relay-compiler", ["relay.config.json"], {
    "relay.config.json": JSON.stringify({ src: "src", schema: "schema.graphql", language: "typescript" }),
    "schema.graphql": printSchema(schema),
    "src/app.ts": fragments.map((fragment) => `graphql\`${fragment}\`;`).join("\n"),
  });
  const generated = readdirSync(join(folder, "src", "__generated__"));
  assert.equal(generated.length, 2 * fragments.length);
  assert.ok(generated.includes("MoreComparisonGroupranking.graphql.ts"));
});

test("graphql-codegen with strict scalars gives TypeScript that compiles", async (t) => {
  const document = parse(`
    query Run($ref: String!) { run(ref: $ref) { digest observedAt logIndex status primary { value } } }
    subscription Feed($after: Long) { changes(after: $after) { subject { __typename ... on Run { rank } } } }
  `);
  const config = { strictScalars: true, scalars: { Digest: "string", DateTime: "string", Long: "number", JSON: "unknown" } };
  const generate = (plugin) =>
    codegen({
      filename: "generated.ts",
      schema: parse(printSchema(schema)),
      documents: [{ document }],
      config,
      plugins: [{ plugin: {} }],
      pluginMap: { plugin },
    });
  compile(t, "tsc", ["--strict", "--noEmit", "--skipLibCheck", "--lib", "es2022", "schema.ts", "app.ts"], {
    "schema.ts": await generate(typescript),
    "operations.ts": await generate(operations),
    "app.ts": `
      import type { FeedSubscription, RunQuery } from "./operations";
      export const position = ({ run }: RunQuery): number | undefined => run?.logIndex;
      export const rank = ({ changes: { subject } }: FeedSubscription) => subject?.__typename === "Run" && subject.rank;
      // @ts-expect-error: a digest is text
      export const wrong = ({ run }: RunQuery): number | undefined => run?.digest;
    `,
  });
});
