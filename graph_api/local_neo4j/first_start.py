"""The first start of a data folder, which any kill may cut short.

The password gets its final name only once the new server has answered. Nobody can have written to it before that, so
whatever an earlier attempt left is thrown away.
"""

import hashlib
import secrets
import shutil

from graph_api.atomic import replacing, sync_folder
from graph_api.local_neo4j.home import USER, Home

_HASH_ROUNDS = 1024


def password_for_start(home: Home) -> str:
    """In a folder whose server has never answered, this clears the way and sets a new password."""
    if home.password.exists():
        home.new_password.unlink(missing_ok=True)
        return home.password.read_text()
    if (home.data / "databases").exists() and not home.new_password.exists():
        raise FileNotFoundError(f"{home.data} holds a store, but its password file {home.password} is missing.")
    password = secrets.token_hex(24)
    with replacing(home.new_password) as file:
        file.write(password.encode())
    if home.data.exists():
        shutil.rmtree(home.data)
    (home.data / "dbms").mkdir(parents=True)
    (home.data / "dbms" / "auth.ini").write_text(_initial_user(password))
    return password


def finish_first_start(home: Home) -> None:
    if not home.password.exists():
        home.new_password.replace(home.password)
        sync_folder(home.path)


def _initial_user(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes, without the cost of starting Java for it."""
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(_HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"{USER}:SHA-256,{digest.hex()},{salt.hex()},{_HASH_ROUNDS}:\n"
