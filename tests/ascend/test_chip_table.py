"""A chip is a row of a table, and nothing else may ask which chip it has."""

import re

TABLES = {"src/ascend/chips.h", "src/sim/chip_models.h"}


def test_only_the_tables_name_a_chip(root):
    (body,) = re.findall(
        r"ChipId : uint32_t \{(.*?)\}", (root / "src/ascend/chips.h").read_text(), re.S
    )
    enumerators = re.findall(r"(k\w+) =", body)
    assert "k910B" in enumerators
    named = re.compile(rf"\b({'|'.join(enumerators)})\b|\bChip(Id)?[{{(]\d")
    found = {
        str(path.relative_to(root))
        for path in (root / "src").rglob("*")
        if path.suffix in (".h", ".cc") and named.search(path.read_text())
    }
    assert found == TABLES
