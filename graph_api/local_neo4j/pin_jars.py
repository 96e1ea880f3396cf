"""Rewrites `jars.txt` for `NEO4J_VERSION`. Run as `python -m graph_api.local_neo4j.pin_jars`."""

import jgo

from graph_api.local_neo4j.jars import JAR_LIST, NEO4J_VERSION, sha256_of


def main() -> None:
    lines = {}
    for artifact in jgo.resolve(f"org.neo4j:neo4j:{NEO4J_VERSION}"):
        if artifact.packaging == "jar":
            file = artifact.resolve()
            maven_path = "/".join([*artifact.groupId.split("."), artifact.artifactId, artifact.version, file.name])
            lines[maven_path] = f"{sha256_of(file)} {file.stat().st_size} {maven_path}\n"
    JAR_LIST.write_text("".join(lines[path] for path in sorted(lines)))


if __name__ == "__main__":
    main()
