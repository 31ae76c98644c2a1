"""The package's shape, read from its source."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "treebound_cli"
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text()
    )
    for path in PACKAGE.rglob("*.py")
}
BASE = {"", "limits", "refusal", "cores", "progress", "workers"}
MAY_IMPORT = {
    "numerics": set(),
    "validity": {"numerics"},
    "core": {"numerics", "validity"},
    "inputs": {"numerics", "validity"},
    "result": {"numerics"},
    "render": {"numerics", "result"},
    "commands": {"numerics", "validity", "core", "inputs", "result"},
    "cli": {"numerics", "inputs", "result", "render", "commands"},
    "__main__": {"cli"},
} | {name: set() for name in BASE}


def imports(module):
    """Also those inside functions, and those for type checking."""
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}"
                yield name if name in SOURCES else node.module


def layer(module):
    return "".join(module.split(".")[1:2])


@pytest.mark.parametrize("module", sorted(SOURCES))
def test_imports_go_one_way(module):
    used = {layer(name) for name in imports(module) if name in SOURCES}
    assert used <= MAY_IMPORT[layer(module)] | BASE | {layer(module)}


def test_no_modules_import_each_other():
    graph = {module: {name for name in imports(module) if name in SOURCES} for module in SOURCES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(SOURCES)


@pytest.mark.parametrize("module", [m for m in sorted(SOURCES) if layer(m) == "core"])
def test_the_core_does_no_input_or_output(module):
    names = {node.id for node in ast.walk(SOURCES[module]) if isinstance(node, ast.Name)}
    assert names.isdisjoint({"open", "print", "input"})
    assert set(imports(module)).isdisjoint({"sys", "os", "io", "pathlib", "typer", "rich"})


@pytest.mark.parametrize("module", [m for m in sorted(SOURCES) if layer(m) == "commands"])
def test_commands_do_no_arithmetic(module):
    """They add only to join lists and text, and to number trees from 1."""
    operations = [node for node in ast.walk(SOURCES[module]) if isinstance(node, ast.BinOp)]
    assert [ast.unparse(n) for n in operations if not isinstance(n.op, ast.Add | ast.BitOr)] == []
    assert set(imports(module)).isdisjoint({"math", "numpy", "flint"})


def test_the_package_is_marked_as_typed():
    assert (PACKAGE / "py.typed").is_file()
