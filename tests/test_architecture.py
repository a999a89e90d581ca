import ast

from conftest import ROOT

ORDER = """
errors limits parallel arrays results files table_files corpus tokenize splitting pieces runs matrix counts tally
measures information scoring trimming keywords search dataset methods classifiers validation saved vocabulary
count_files cluster counting selection tables output analysis estimators cli __main__
"""


def stage(name):
    return name.removeprefix("textgain.").split(".")[0]


def test_a_module_imports_only_those_before_it():
    order, backwards = ORDER.split(), []
    for path in (ROOT / "textgain").glob("**/*.py"):
        own = path.relative_to(ROOT / "textgain").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("textgain") and own != "__init__":
                names = [alias.name for alias in node.names] if node.module == "textgain" else [stage(node.module)]
                backwards += [
                    (own, name) for name in names if name != "__version__" and order.index(name) > order.index(own)
                ]
    assert backwards == []
