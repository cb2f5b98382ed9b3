"""Imports run one way between the layers, and optional packages load only when needed."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sklearn_lssvm
from sklearn_lssvm._extras import require

PACKAGE = Path(sklearn_lssvm.__file__).parent

# A layer may import only from those before it.
LAYERS = [
    {
        "_extras",
        "_numba_hooks",
        "_parallel",
        "_persistence",
        "_sklearn_hooks",
        "_source",
        "_warnings",
    },
    {"_compiling", "_kernels", "_simd"},
    {"solver", "sets"},
    {"validation"},
    {"metrics"},
    {"problems"},
    {"estimators"},
    {"io", "datasets"},
    {"motifs"},
    {"features", "distributed", "plot"},
    {"__init__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def imports(path):
    """Yield all that a file imports, as lists such as ["numba", "core", "cgutils"]."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)


def imports_between_parts():
    """Yield each file, its top-level part, and what it imports from another part."""
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for package, *name in imports(path):
            if package == "sklearn_lssvm" and name[:1] != [own]:
                yield str(path.relative_to(PACKAGE)), own, name or ["__init__"]


def test_imports_run_one_way():
    found = imports_between_parts()
    assert [(f, n) for f, own, n in found if RANK.get(n[0], len(LAYERS)) >= RANK[own]] == []


def test_no_package_imports_the_underscore_modules_or_names_of_another():
    found = imports_between_parts()
    assert [(f, n) for f, _, n in found if any(part[0] == "_" for part in n[1:])] == []


def test_distributed_imports_no_problem_and_no_particular_estimator():
    used = [name[:2] for _, own, name in imports_between_parts() if own == "distributed"]
    assert {tuple(n) for n in used if n[0] in ("problems", "estimators")} == {
        ("estimators", "base")
    }


def test_no_estimator_or_problem_knows_of_shards():
    paths = [*PACKAGE.glob("estimators/**/*.py"), *PACKAGE.glob("problems/**/*.py")]
    assert [path.name for path in paths if "shard" in path.read_text("utf-8").lower()] == []


def test_only_the_hooks_use_what_is_private_in_numba_and_scikit_learn():
    private = re.compile(r"numba\.core|\b_nrt\b|no_c\w+_wrapper|_skl_|_callback_context|_accept_sa")
    users = {path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text("utf-8"))}
    for path in PACKAGE.rglob("*.py"):
        if any(n[0] == "sklearn" and any(part[0] == "_" for part in n) for n in imports(path)):
            users.add(path.name)
    assert users == {"_numba_hooks.py", "_sklearn_hooks.py"}


def test_importing_any_module_needs_no_optional_package():
    # scikit-learn imports pandas by itself if it can, so the test hides these and watches our part.
    script = """
import sys

class Watch:
    def find_spec(self, name, path=None, target=None):
        if name in ("matplotlib", "pandas", "dask", "distributed", "rapidfuzz"):
            frame = sys._getframe(1)
            while frame.f_globals["__name__"].startswith(("importlib", "_frozen_importlib")):
                frame = frame.f_back
            assert not frame.f_globals["__name__"].startswith("sklearn_lssvm"), name
            raise ImportError(name)

sys.meta_path.insert(0, Watch())
import sklearn_lssvm
assert "sklearn_lssvm.plot" not in sys.modules
from sklearn_lssvm import *
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_missing_extra_is_named():
    with pytest.raises(ImportError, match=r"needs absent.*'plot' extra"):
        require("absent.part", extra="plot")


def test_an_unknown_attribute_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'metric'"):
        _ = sklearn_lssvm.metric
