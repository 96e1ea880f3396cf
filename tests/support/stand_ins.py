"""Commands in the docs that need a file or server of the reader's own, and the tests that run their like."""

import subprocess
from contextlib import contextmanager

import pytest

from graph_api.cli.main import main

# By how the command starts. A word in capitals stands for any value.
STAND_INS = {
    "serve": "server/test_operating.py::test_private_reads_need_a_token_that_is_still_valid",
    "import": "cli/test_trace.py::test_each_native_format_imports_and_verifies",
    "key": "attestations/test_commands.py::test_signing_works_against_a_server",
    "attest": "attestations/test_commands.py::test_signing_works_against_a_server",
    "audit --json --since": "auditing/test_audit.py::test_a_log_rewritten_consistently_fails_only_against_a_checkpoint",
    "audit --url": "remote/test_audit.py::test_a_shortened_or_forked_log_and_another_key_are_caught",
    "mirror": "remote/test_mirror.py::test_a_server_with_another_key_is_refused_before_a_store_is_made",
    "bundle REF": "auditing/test_bundle.py::test_a_bundle_holds_the_whole_lineage_and_no_other_record",
    "verify": "auditing/test_bundle.py::test_the_kept_bundle_verifies_with_no_database_code",
    "restore": "auditing/test_backup.py::test_a_restored_store_gives_the_same_answers_at_every_position",
}


def has_stand_in(arguments):
    return any(arguments[: len(start.split())] == start.split() for start in STAND_INS)


@contextmanager
def running_its_commands(test):
    """Fails unless the block runs, in this process or another, each command that `test` stands in for."""
    ran, start_process, invoke = [], subprocess.Popen.__init__, main.main

    def in_another(self, args, *rest, **options):
        ran.append(set(map(str, args)))
        start_process(self, args, *rest, **options)

    def in_this(args, *rest, **options):
        ran.append(set(args))
        return invoke(args, *rest, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", in_another)
        patch.setattr(main, "main", in_this)
        yield
    for start in (start for start, name in STAND_INS.items() if name == test):
        words = {word for word in start.split() if not word.isupper()}
        assert any(words <= arguments for arguments in ran), f"The docs count on this test to run `graph-api {start}`."
