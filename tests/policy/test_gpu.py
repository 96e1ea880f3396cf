import pytest

from graph_api.policy.gpu import GpuName, gpu_named, gpu_of


def hardware(product, architecture="unknown", **rest):
    return {"vendor": "nvidia", "product": product, "architecture": architecture, **rest}


@pytest.mark.parametrize(
    ("text", "name", "model", "architecture"),
    [
        ("b200", "NVIDIA B200", "B200", "sm_100"),
        ("NVIDIA_GB200", "NVIDIA GB200", "GB200", "sm_100"),
        ("Tesla T4", "NVIDIA T4", "T4", "sm_75"),
        ("h100  pcie", "NVIDIA H100 PCIe", "H100", "sm_90"),
        ("NVIDIA A100-SXM4-80GB", "NVIDIA A100 SXM4-80GB", "A100", "sm_80"),
        ("NVIDIA A10G", "NVIDIA A10G", "A10G", "sm_86"),
        ("rtx4090", "NVIDIA GeForce RTX 4090", "RTX 4090", "sm_89"),
        ("Quadro GV100", "NVIDIA Quadro GV100", "GV100", "sm_70"),
        ("AMD Instinct MI250X/MI250", "AMD Instinct MI250X/MI250", "MI250X/MI250", "gfx90a"),
        ("NVIDIA RTX A1000", "NVIDIA RTX A1000", "RTX A1000", None),
    ],
)
def test_spellings_give_one_name(text, name, model, architecture):
    gpu = gpu_named(text)
    assert (gpu.name, gpu.model, gpu.architecture) == (name, model, architecture)
    assert gpu_named(gpu.name) == gpu


def test_a_known_gpu_does_not_depend_on_who_described_it():
    assert gpu_of(hardware("NVIDIA B200")) == gpu_of(hardware("B200", "sm_100", formFactor="runner:B200_Nebius"))
    assert gpu_of(hardware("NVIDIA H100", formFactor="80GB HBM3")) == gpu_named("NVIDIA H100 80GB HBM3")
    assert gpu_of(hardware("AMD Instinct MI300X")).vendor == "amd"


def test_unknown_hardware_keeps_its_own_name():
    assert gpu_of(hardware("Ascend 910B", vendor="huawei")) == GpuName(
        "Ascend 910B", "huawei", "Ascend 910B", None, None
    )
