import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.traffic import Witness, all_runs, audited_size, knob, repeating
from tests.faults.writer import runs
from tests.support.commands import environment
from tests.support.records import PARENTS, correction, facts, run
from tests.support.serving import serving
from tests.support.waiting import eventually

pytestmark = pytest.mark.long


async def test_two_workers_are_never_stale_and_never_torn_while_a_third_process_writes(api):
    await api.write(*facts(*PARENTS, run(2000)))
    with serving(api.store.settings, "--workers", 2) as server:
        witness = Witness(server)
        witness.read()
        with repeating(witness.read, witness.read):
            for number in range(1, 21):
                record = run(2000 - number, second=number)
                size = await api.write(*facts(record, run(3000 + number, source=None)))
                assert witness.read() == size
                if number % 4 == 0:
                    size = await api.write(correction("retraction", "Run", record.digest))
                assert witness.read() == size
        witness.check()
        eventually(lambda: server.metric("cache_hits_total"))  # the other worker's share is up to a second old


async def test_eight_writers_with_the_same_data_leave_no_duplicate_gap_or_torn_answer(api):
    count, settings = knob("RUNS", 400), api.store.settings
    with serving(settings, "--workers", 2) as server:
        witness, passes = Witness(server), []
        with repeating(witness.read, witness.read, lambda: passes.append(all_runs(server, first=25))):
            writers = [
                subprocess.Popen(
                    [sys.executable, "-m", "tests.faults.writer", str(seed), str(count)],
                    cwd=Path(__file__).parents[2],
                    env=environment(settings, deadline_seconds=60),
                    stderr=subprocess.PIPE,
                    text=True,
                )
                for seed in range(4)
            ]
            # The driver would report a deadlock here, even one that it got past by trying again.
            assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 4
        assert all(map(set.issubset, passes, passes[1:], strict=False))
        assert all_runs(server) == {manifest.digest for manifest, *_ in runs(count)}
        witness.check()
    print(
        f"\n{8 * -(-count // 5)} writes of {count} runs; {len(passes)} passes through the pages; {witness.reads} "
        f"answers at {len(witness.answers)} positions; {audited_size(settings)} log entries audited"
    )
