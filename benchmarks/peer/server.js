// The peer: @neo4j/graphql on GraphQL Yoga, in one process.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInMemoryCache, useResponseCache } from "@graphql-yoga/plugin-response-cache";
import { Neo4jGraphQL } from "@neo4j/graphql";
import { createYoga } from "graphql-yoga";
import neo4j from "neo4j-driver";

const { BOLT_URI, BOLT_USER, BOLT_PASSWORD, PORT, RESPONSE_CACHE } = process.env;

const library = new Neo4jGraphQL({
  typeDefs: readFileSync(new URL("schema.graphql", import.meta.url), "utf8"),
  driver: neo4j.driver(BOLT_URI, neo4j.auth.basic(BOLT_USER, BOLT_PASSWORD), {
    disableLosslessIntegers: true,
    telemetryDisabled: true,
    notificationFilter: { minimumSeverityLevel: "OFF" },
  }),
  features: { filters: { String: { LT: true } } },
});

// Room for every key, so that nothing is evicted.
const cache = () => useResponseCache({ session: () => null, cache: createInMemoryCache({ max: 100_000 }) });

// What would cost it time on each request is turned off.
const yoga = createYoga({
  schema: await library.getSchema(),
  plugins: RESPONSE_CACHE ? [cache()] : [],
  cors: false,
  graphiql: false,
  maxRequestBodySize: false,
  requestId: false,
  logging: "error",
});

createServer(yoga).listen(Number(PORT), "127.0.0.1");
