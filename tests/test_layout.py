import ast

from tests.support import ROOT

# Each may import only from those before it.
LAYERS = """errors common config flags media forensiczip models features examiners answers vlm
comparison matching report plan background opinions analysis pipeline outputs api fitting batch
cli __main__ __init__"""


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, path
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    order = LAYERS.split()
    for path in (ROOT / "fzip").rglob("*.py"):
        own = order.index(path.relative_to(ROOT / "fzip").parts[0].removesuffix(".py"))
        for name in imported(path):
            if name.startswith("fzip.") and name != "fzip.__version__":
                assert order.index(name.split(".")[1]) <= own, (path, name)


def test_no_examiner_knows_another():
    from fzip.examiners.registry import EXAMINERS

    homes = {examiner.__module__ for examiner in EXAMINERS}
    for home in homes:
        names = imported(ROOT / f"{home.replace('.', '/')}.py")
        assert not {name.rpartition(".")[0] for name in names} & homes, home
