"""A real `graph-api serve` process on a free port."""

import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import GRAPH_API, environment
from tests.support.waiting import eventually


class Server:
    def __init__(self, process, url, banner, log_file, http):
        self.process = process
        self.url = url  # such as http://127.0.0.1:40123
        self.banner = banner
        self.http = http  # an httpx.Client for `url`
        self._log_file = log_file

    def post(self, query, variables=None, *, token=None, headers=None, **url_parameters):
        headers = (headers or {}) | ({"authorization": f"Bearer {token}"} if token else {})
        body = {"query": query, "variables": variables}
        return self.http.post("/graphql", json=body, headers=headers, params=url_parameters)

    def data(self, query, variables=None, **options):
        answer = self.post(query, variables, **options).json()
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        return sum(each.value for each in samples if (each.name, each.labels) == (f"graph_api_{name}", labels))

    def workers(self, count):
        """Their processes, once all of them serve."""
        eventually(lambda: self.metric("workers") == count)
        return psutil.Process(self.process.pid).children()

    def log(self):
        return self._log_file.read_text()


@contextmanager
def serving(settings, *arguments, **variables):
    """Joins the Neo4j of a server fixture's `settings`. `variables` are settings without their GRAPH_API_ prefix."""
    command = [GRAPH_API, "serve", "--port", "0", *map(str, arguments)]
    variables.setdefault("deadline_seconds", 60)  # a cold JVM on a busy machine
    variables.setdefault("plan_pages", False)
    with tempfile.NamedTemporaryFile() as log:
        env, log_file = environment(settings, **variables), Path(log.name)
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            try:
                banner = ""
                while not (found := re.search(r"^Serving (http://\S+)/graphql", banner, re.MULTILINE)):
                    line = process.stdout.readline()
                    assert line, f"The server did not start: {log_file.read_text()}"
                    banner += line
                with httpx.Client(base_url=found[1], timeout=60, trust_env=False) as http:
                    http.get("/healthz").raise_for_status()
                    yield Server(process, found[1], banner, log_file, http)
            finally:
                process.terminate()
                try:
                    process.wait(60)
                finally:
                    process.kill()


def code_of(response):
    [error] = response.json()["errors"]
    return error["extensions"]["code"]
