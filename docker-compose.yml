# The API beside the official Neo4j image. Set GRAPH_API_NEO4J_PASSWORD first: see docs/operating.md.
name: kernel-provenance-graph

services:
  api:
    build: .
    init: true
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      GRAPH_API_NEO4J_URI: bolt://neo4j:7687
      GRAPH_API_NEO4J_PASSWORD: ${GRAPH_API_NEO4J_PASSWORD:?choose a password of 8 or more characters, without a slash}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - api-data:/data # holds the log's signing key

  neo4j:
    image: neo4j:2026.08.1
    restart: unless-stopped
    stop_grace_period: 2m
    environment:
      NEO4J_AUTH: neo4j/${GRAPH_API_NEO4J_PASSWORD:?choose a password of 8 or more characters, without a slash}
      NEO4J_server_http_enabled: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_fleet__manager_enabled: "false"
      NEO4J_server_fleet__discovery_enabled: "false"
      NEO4J_server_memory_heap_max__size: ${GRAPH_API_NEO4J_HEAP_MB:-2048}m
      NEO4J_server_memory_pagecache_size: ${GRAPH_API_NEO4J_PAGE_CACHE_MB:-1024}m
      NEO4J_server_memory_query__cache_per__db__cache__num__entries: "2000"
      NEO4J_db_transaction_timeout: 10m
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    healthcheck:
      # The password goes through the environment, to stay out of the process list.
      test: ["CMD-SHELL", 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"']
      interval: 30s
      timeout: 20s
      start_period: 2m
    ports:
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data

volumes:
  api-data:
  neo4j-data:
