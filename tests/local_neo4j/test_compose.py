import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from graph_api.local_neo4j.jars import NEO4J_VERSION

COMPOSE_FILE = Path(__file__).parents[2] / "docker-compose.yml"


@pytest.fixture(scope="module")
def compose_config():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            arguments = [*command, "--file", COMPOSE_FILE, "--env-file", os.devnull, "config", "--format", "json"]
            return lambda password: subprocess.run(
                arguments, env=os.environ | {"GRAPH_API_NEO4J_PASSWORD": password}, capture_output=True, text=True
            )
    pytest.skip("Docker Compose is not installed")


def test_compose_has_no_default_password(compose_config):
    result = compose_config("")
    assert result.returncode != 0
    assert "GRAPH_API_NEO4J_PASSWORD" in result.stderr


def test_compose_runs_the_api_beside_the_same_neo4j_on_loopback_ports(compose_config):
    services = json.loads(compose_config("chosen-password").stdout)["services"]
    api, neo4j = services["api"], services["neo4j"]
    assert neo4j["image"] == f"neo4j:{NEO4J_VERSION}"
    assert neo4j["environment"]["NEO4J_AUTH"] == f"neo4j/{api['environment']['GRAPH_API_NEO4J_PASSWORD']}"
    assert {port["host_ip"] for port in api["ports"] + neo4j["ports"]} == {"127.0.0.1"}
    assert api["depends_on"]["neo4j"]["condition"] == "service_healthy"
    assert [volume["target"] for volume in api["volumes"]] == ["/data"]
