"""The shape of a synthetic catalogue: its groups, their sizes and their GPUs, in the proportions of a real export."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from random import Random

# Measured on KernelIndex's export of 2026-08-16, which has 7,857 runs.
WORKLOADS_PER_RUN = 0.716
IMPLEMENTATIONS_PER_RUN = 0.541
PROJECTS_PER_RUN = 0.078
OPERATIONS_PER_RUN = 0.057
CROSS_GPU_WORKLOADS_PER_RUN = 9 / 7857
LARGEST_GROUP = 260
GPU_SHARES = {
    "B200": 0.519,
    "MI300X": 0.267,
    "MI355X": 0.094,
    "A100": 0.055,
    "H100": 0.037,
    "L4": 0.016,
    "GB200": 0.012,
}

CROSS_GPUS = ("B200", "H100", "A100", "MI300X")
_SIZE_BANDS = {(1, 1): 0.695, (2, 5): 0.235, (6, 25): 0.06, (30, LARGEST_GROUP): 0.01}
_FEWEST_OPERATIONS = 10


class Style(Enum):
    """How a group's runs report their result. Each style has a protocol of its own."""

    LEADERBOARD = "leaderboard"  # source-native, a score in seconds
    TRACE = "trace"  # source-native, a mean latency
    STRICT = "strict"  # a median latency with an interval


@dataclass(frozen=True, slots=True)
class Group:
    workload: int
    gpu: str
    style: Style
    size: int
    tied: bool = False  # its first two runs pass with the same value


@dataclass(frozen=True, slots=True)
class Plan:
    groups: list[Group]
    workloads: int
    operations: int
    projects: int
    workload_names: dict[int, str]

    def operation_of(self, workload: int) -> int:
        return workload % self.operations


def plan_catalogue(random: Random, runs: int, giant_group: int, giant_workload: int) -> Plan:
    if min(giant_group, giant_workload) < 0 or giant_group + giant_workload > runs:
        raise ValueError("The giant group and the giant workload are part of `runs`, so they must fit in it.")
    planner = _Planner(runs)
    names = {}
    if giant_group:
        names[planner.workloads] = "giant-group"
        planner.add_workload([("B200", Style.LEADERBOARD, giant_group)])
    if giant_workload:
        names[planner.workloads] = "giant-workload"
        cells = [(gpu, style) for gpu in CROSS_GPUS for style in Style]
        planner.add_workload([(*cell, len(range(i, giant_workload, len(cells)))) for i, cell in enumerate(cells)])

    largest = max(8, min(LARGEST_GROUP, runs // 30))
    for index in range(max(2, round(planner.left * CROSS_GPU_WORKLOADS_PER_RUN))):
        style = Style.STRICT if index % 4 == 1 else Style.LEADERBOARD
        sizes = [random.randint(4, min(largest, 70 if gpu == "B200" else 30)) for gpu in CROSS_GPUS]
        planner.add_workload([(gpu, style, size) for gpu, size in zip(CROSS_GPUS, sizes, strict=True)], tied=True)
    while planner.left:
        [(low, high)] = random.choices(list(_SIZE_BANDS), list(_SIZE_BANDS.values()))
        size = min(largest, low + int((high - low + 1) * random.random() ** (2 if low > 25 else 1)))
        style = Style.STRICT if random.random() < 0.1 else Style.LEADERBOARD if size > 12 else Style.TRACE
        planner.add_workload([(planner.neediest_gpu(), style, size)])

    workloads = max(planner.workloads, round(runs * WORKLOADS_PER_RUN))
    operations = min(workloads, max(_FEWEST_OPERATIONS, round(runs * OPERATIONS_PER_RUN)))
    return Plan(planner.groups, workloads, operations, max(1, round(runs * PROJECTS_PER_RUN)), names)


class _Planner:
    def __init__(self, runs: int) -> None:
        self.groups: list[Group] = []
        self.workloads = 0
        self.left = runs
        self._runs_on: Counter[str] = Counter()

    def add_workload(self, groups: list[tuple[str, Style, int]], *, tied: bool = False) -> None:
        for gpu, style, wanted in groups:
            if size := min(wanted, self.left):
                self.groups.append(Group(self.workloads, gpu, style, size, tied and gpu == "B200"))
                self._runs_on[gpu] += size
                self.left -= size
        self.workloads += 1

    def neediest_gpu(self) -> str:
        total = self._runs_on.total()
        return max(GPU_SHARES, key=lambda gpu: GPU_SHARES[gpu] * total - self._runs_on[gpu])
