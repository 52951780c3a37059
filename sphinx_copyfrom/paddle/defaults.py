"""The settings under which Paddle's own checker runs its examples."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_PADDLE = {
    "namespace": "empty",
    "setup": "import paddle\npaddle.device.set_device('cpu')",
    "atol": 1e-5,
    # A tensor prints its device, in one of several spellings. The examples hold on any.
    "normalize": [(r"place=(?:Place\([\w:]*\)|\w*Place(?:\(\d*\))?)", "place=Place(cpu)")],
    "ignore_parameters": ["name"],
    "descriptions": {
        "out": "用于保存计算结果的 Tensor。默认值为 ``{}``。",
        "name": "名称，一般无需设置。默认值为 ``{}``。",
        "device": "结果所在的设备。默认值为 ``{}``。",
        "requires_grad": "是否为结果记录梯度。默认值为 ``{}``。",
        "pin_memory": "是否将结果放在锁页内存中。默认值为 ``{}``。",
        "inplace": "是否原地修改输入。默认值为 ``{}``。",
    },
    "carry": {"array": "paddle.to_tensor"},
}


def with_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the project's settings with Paddle's defaults filled in.

    The project's values win, key by key. A value of the wrong type is left for validation to
    report.
    """
    values = {"copyfrom_check_signatures": True, **given}
    libraries = given.get("copyfrom_libraries", {})
    if isinstance(libraries, dict) and isinstance(overrides := libraries.get("paddle", {}), dict):
        values["copyfrom_libraries"] = {**libraries, "paddle": {**_PADDLE, **overrides}}
    capabilities = given.get("copyfrom_capabilities", [])
    if isinstance(capabilities, str):  # From -D.
        values["copyfrom_capabilities"] = f"{capabilities},CPU"
    elif isinstance(capabilities, list | tuple):
        values["copyfrom_capabilities"] = [*capabilities, "CPU"]
    return values
