"""Loads the statements in `cypher/`. A `{{slot}}` takes one of our own fragments, never a user's text."""

import re
from functools import cache, lru_cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# The wheel carries the folder inside the package; a checkout has it alongside.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def _source(name: str) -> str:
    lines = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8").splitlines()
    # A `// plan:` comment stays, so that a statement put together from fragments carries their reasons.
    return "\n".join(line for line in lines if not re.match(r"\s*//(?! plan:)", line))


@lru_cache(maxsize=4096)
def statement(name: str, /, **slots: str) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], _source(name))


def statements_in(folder: str) -> list[str]:
    return [statement(f"{folder}/{path.stem}") for path in sorted((FOLDER / folder).glob("*.cypher"))]
