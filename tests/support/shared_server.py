"""The supervisor of the servers that tests share. It is the product's, with another Neo4j if one is asked for.

That one takes the built-in server's place, so commands join it and tests can kill it.
"""

import os
import sys
from contextlib import ExitStack, contextmanager

import pytest

from graph_api.local_neo4j import configuration, holding, server, supervisor
from graph_api.local_neo4j.class_archive import ClassArchive
from graph_api.store.db.address import bolt_address

VERSION = os.environ.get("GRAPH_API_TEST_NEO4J")


@contextmanager
def shared_address(settings, *conf_lines):
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(holding, "SUPERVISOR", [sys.executable, "-P", __file__, "\n".join(conf_lines), _classpath()])
            address = stack.enter_context(bolt_address(settings))
        yield address


def _classpath():
    if not VERSION:
        return ""
    import jgo

    jars = [each for each in jgo.resolve(f"org.neo4j:neo4j:{VERSION}") if each.packaging == "jar"]
    return os.pathsep.join(str(jar.resolve()) for jar in jars)


def _supervise(conf, classpath, *arguments):
    if VERSION:
        conf += "\nserver.config.strict_validation.enabled=false"  # it may lack some of the pinned version's settings
        server.java_environment = lambda jars: configuration.java_environment(jars) | {"CLASSPATH": classpath}
        if VERSION.startswith("5."):
            server.MAIN_CLASS = "org.neo4j.server.CommunityEntryPoint"
        ClassArchive.advance = lambda _: None
    server.neo4j_conf = lambda *given: configuration.neo4j_conf(*given) + conf
    supervisor.main(*arguments)


if __name__ == "__main__":
    _supervise(*sys.argv[1:])
