"""The example shop's code. `test_projects.py` runs its own tests against the wheel."""

import ast

from tests.support.server import ROOT

SHOP = ROOT / "examples/shop"


def test_its_own_code_is_under_200_lines():
    files = [path for path in SHOP.glob("shop/**/*") if path.suffix in (".py", ".html")]
    lines = [
        line for path in files if "migrations" not in path.parts for line in path.read_text().splitlines()
    ]

    assert 100 < sum(map(bool, lines)) < 200


def test_it_imports_only_public_names():
    public = (ROOT / "docs/reference/python-api.md").read_text().splitlines()
    imports = [node for path in SHOP.rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    names = [
        (node.module, alias.name)
        for node in imports
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] in ("chat", "journey")
        for alias in node.names
    ]

    for module, name in names:
        rows = (
            (f"| `{module}` |" in row and f"`{name}`" in row) or f"| `{module}.{name}` |" in row
            for row in public
        )
        assert any(rows), (module, name)
    assert names
