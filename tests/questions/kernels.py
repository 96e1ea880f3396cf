"""A small synthetic catalogue with all that the filters tell apart."""

from graph_api.ledger.facts import ManifestFact, Origin
from tests.support import records as make

OLD, NEW = "a" * 40, "b" * 40
H100, SXM, PCIE = (make.environment(f"NVIDIA H100{variant}") for variant in ("", " 80GB HBM3", " PCIe"))
A100 = make.environment("NVIDIA A100-SXM4-80GB")


def operation(name, family, **constants):
    axes = {axis: {"role": "constant", "type": "integer", "value": size} for axis, size in constants.items()}
    spec = make.operation(family).spec
    return make.manifest("OperationSpec", name, spec | {"axes": spec["axes"] | axes})


RMS_NORM, GEMM = operation("rms-norm-h4096", "normalization", hidden=4096), operation("gemm", "gemm")


def workload(size, of=RMS_NORM, dtype="bf16"):
    spec = make.workload(size, of).spec | {"tensors": {"x": {"shape": [size], "dtype": dtype}}}
    return make.manifest("WorkloadCase", f"size-{size}", spec)


def kernel(name, commit=OLD, of=RMS_NORM, language="triton", licence=None):
    spec = make.implementation(of=of).spec | {
        "projectRevision": {"commit": commit},
        "callable": {"language": language, "symbol": name},
        "licensing": {"declared": licence} if licence else {},
    }
    return make.manifest("ImplementationRevision", name.lower(), spec, title=f"{name} at {commit[:7]}")


def history(random, runs):
    """Facts in an order of chance, so that some runs come before what they rest on."""
    workloads = [
        workload(size, of, dtype) for of, dtype in ((RMS_NORM, "bf16"), (GEMM, "fp32")) for size in (1024, 4096)
    ]
    workloads.append(workload(2048, dtype="fp16"))
    projects = {
        kernel(name, commit, of, language, licence).digest: (kernel(name, commit, of, language, licence), project)
        for name, project, language, licence in (
            ("Liger", "liger", "triton", "MIT"),
            ("Eager", "torch", "python", None),
            ("Fused", "torch", "cuda", "MIT"),
        )
        for commit in (OLD, NEW)
        for of in (RMS_NORM, GEMM)
    }
    made = []
    for _ in range(runs):
        on, value = random.choice(workloads), random.randint(8, 16)
        same = [
            each
            for each, _ in projects.values()
            if each.spec["operation"]["specDigest"] == on.spec["operationSpecDigest"]
        ]
        within = random.choice([SXM, A100])
        made.append(
            make.run(
                value,
                second=random.randrange(30),
                on=on,
                of=random.choice(same),
                within=within,
                unit=random.choice([None] * 5 + ["gb_s"] * 4 + ["points"]),
                interval=(value - 1, value + 1),
                source="synthetic" if within is SXM else None,
                status=random.choice(["passed"] * 9 + ["timeout"]),
            )
        )
    files = [make.snapshot("one"), make.snapshot("two")]
    parents = [RMS_NORM, GEMM, make.PROTOCOL, SXM, A100, *workloads, *(each for each, _ in projects.values())]
    ordered = sorted(
        [(random.random() ** 2, each) for each in parents] + [(random.random(), each) for each in made],
        key=lambda pair: pair[0],
    )
    facts, retracted = [*files], []
    for _, each in ordered:
        origin = Origin(random.choice(files).digest, each.digest[7:15])
        facts.append(ManifestFact(each, origin, projects.get(each.digest, (None, None))[1]))
        if each in made and random.random() < 0.15:
            retracted.append(each.digest)
        if retracted and random.random() < 0.15:
            facts.append(make.correction("retraction", "Run", retracted.pop(0)))
    liger = kernel("Liger").digest
    return [
        *facts,
        make.correction("retraction", "Implementation", liger),
        make.correction("reinstatement", "Implementation", liger),
    ]
