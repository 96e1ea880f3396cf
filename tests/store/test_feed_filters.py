from graph_api.store.read.changes import ChangeFilter, changes_between, wanted_changes
from tests.support import records as make


async def test_a_workloads_changes_include_the_corrections_that_reach_its_runs(api):
    await api.write(*make.facts(make.run(1), make.run(2, on=make.workload(2), of=make.implementation("other"))))
    await api.write(make.correction("retraction", "Implementation", make.implementation("other").digest))
    size = await api.write(make.correction("retraction", "Implementation", make.IMPLEMENTATION.digest))
    changes = await changes_between(api.store.database, 0, size)
    wanted = await wanted_changes(await api.store.view(), changes, ChangeFilter(None, make.WORKLOAD.digest, False))
    assert [change.log_index for change in wanted] == [1, 4]
