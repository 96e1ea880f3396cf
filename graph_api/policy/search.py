"""Names as search compares them: without case, accents, spaces or punctuation, so `rms_norm` is `RMSNorm`."""

import re
from unicodedata import normalize

MOST_KEPT = 1000  # characters of a node's names, which keeps them inside an index key

_ACCENTS = re.compile("[\u0300-\u036f\ufe0f]+")
_SEPARATORS = re.compile(r"[\s\x00-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u3003\ud800-\udfff]+")


def words_of(text: str) -> list[str]:
    plain = text.lower() if text.isascii() else _ACCENTS.sub("", normalize("NFKD", text).casefold())
    return [word for word in _SEPARATORS.split(plain.strip().removesuffix(".py")) if word]


def name_key(name: str) -> str:
    return "".join(words_of(name))


def search_names(*names: str | None) -> str:
    """Each name as one word with a space after it, the main one first."""
    joined = dict.fromkeys(name_key(name) for name in names if name)
    return "".join([f"{name} " for name in joined if name])[:MOST_KEPT]
