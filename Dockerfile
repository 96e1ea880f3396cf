FROM python:3.15-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml requirements.lock ./
# The lock file pins versions and hashes; pyproject.toml picks what is needed at run time.
RUN uv venv /opt/venv \
    && uv pip install --python /opt/venv --compile-bytecode --require-hashes -c requirements.lock -r pyproject.toml
COPY README.md LICENSE ./
COPY cypher cypher
COPY graph_api graph_api
RUN uv pip install --python /opt/venv --compile-bytecode --no-deps .

FROM python:3.15-slim
RUN useradd --uid 10001 --create-home graph && install -d -o graph -g graph -m 700 /data
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH \
    GRAPH_API_DATA_DIR=/data \
    GRAPH_API_DOWNLOAD_DIR=/data/downloads
USER graph
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=4)"]
CMD ["graph-api", "serve", "--host", "0.0.0.0"]
