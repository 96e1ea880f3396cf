// Real clients against the server at GRAPHQL_URL, which holds 30 runs. test_clients.py starts both.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { ApolloClient, CombinedGraphQLErrors, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { relayStylePagination } from "@apollo/client/utilities";
import { auditServer } from "graphql-http";
import { createClient as sseClient } from "graphql-sse";
import { createClient as socketClient } from "graphql-ws";

const url = process.env.GRAPHQL_URL;

test("every audit of graphql-http passes, the SHOULDs and MAYs too", async (t) => {
  const results = await auditServer({ url });
  t.diagnostic(`${results.length} audits`);
  assert.ok(results.length >= 60);
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ name, reason }) => `${name}: ${reason}`), []);
});

test("Apollo Client pages with persisted queries over GET", async () => {
  const sent = [];
  const recording = (uri, options) => {
    sent.push([options.method, new URL(uri).searchParams.has("query") || options.body?.includes('"query"') || false]);
    return fetch(uri, options);
  };
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const client = new ApolloClient({
    link: new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(
      new HttpLink({ uri: url, fetch: recording }),
    ),
    cache: new InMemoryCache({ typePolicies: { Query: { fields: { runs: relayStylePagination() } } } }),
  });
  const query = gql`
    query Runs($after: String) {
      runs(first: 20, after: $after) { edges { cursor node { id rank } } pageInfo { endCursor hasNextPage } }
    }
  `;
  const { data } = await client.query({ query });
  await client.query({ query, variables: { after: data.runs.pageInfo.endCursor }, fetchPolicy: "network-only" });

  assert.equal(new Set(client.readQuery({ query }).runs.edges.map(({ node }) => node.rank)).size, 30);
  assert.deepEqual(sent, [["GET", false], ["POST", true], ["GET", false]]);
  await assert.rejects(
    client.query({ query: gql`{ nothing }` }),
    (error) => CombinedGraphQLErrors.is(error) && error.errors[0].extensions.code === "GRAPHQL_VALIDATION_FAILED",
  );
});

for (const [name, connect] of Object.entries({
  "graphql-ws": () => socketClient({ url: url.replace("http", "ws"), retryAttempts: 0 }),
  "graphql-sse": () => sseClient({ url, retryAttempts: 0 }),
})) {
  test(`${name} runs a query and follows changes`, async (t) => {
    const client = connect();
    t.after(() => client.dispose());
    const counts = [];
    for await (const { data } of client.iterate({ query: "{ runs { totalCount } }" })) counts.push(data.runs.totalCount);
    assert.deepEqual(counts, [30]);

    const seen = [];
    for await (const { data } of client.iterate({ query: "subscription { changes(after: 9) { logIndex } }" })) {
      if (seen.push(data.changes.logIndex) === 3) break;
    }
    assert.deepEqual(seen, [10, 11, 12]);
  });
}
