"""Salted hashes, which commit the log to a text without disclosing it. Erasing the salt ends all guessing."""

import re
import secrets

from graph_api.errors import ExpectedError
from graph_api.manifests.canonical import digest_of_bytes


def new_salt() -> str:
    return secrets.token_hex(32)


def salted_hash(text: str, salt: str) -> str:
    # Only a salt of fixed length settles where the text starts.
    if not re.fullmatch("[0-9a-f]{64}", salt):
        raise ExpectedError("BAD_SALT", "Expected a salt of 64 random lower-case hex digits.", ["salt"])
    try:
        return digest_of_bytes((salt + text).encode())
    except UnicodeEncodeError:
        raise ExpectedError("BAD_TEXT", "The text holds half of a surrogate pair.", ["text"]) from None
