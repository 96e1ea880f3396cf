from graph_api.policy.comparison import differences


def test_differences_give_each_sides_value():
    modal = {"environment": {"hardware": {"product": "H100", "formFactor": "80GB HBM3"}}, "shape": [1, 2]}
    pcie = {"environment": {"hardware": {"product": "H100", "formFactor": "PCIe"}}, "shape": [1, 2]}
    unknown = {"environment": None, "shape": [1, 3]}
    assert differences([modal, modal]) == []
    assert differences([modal, pcie, unknown]) == [
        ("environment.hardware.formFactor", ["80GB HBM3", "PCIe", None]),
        ("environment.hardware.product", ["H100", "H100", None]),
        ("shape", [[1, 2], [1, 2], [1, 3]]),
    ]


def test_an_empty_object_differs_from_an_absent_one():
    assert differences([{"settings": {}}, {}]) == [("settings", [{}, None])]
