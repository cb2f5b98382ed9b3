"""Imports run one way between the layers, and optional packages load only when needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sklearn_lssvm
from sklearn_lssvm._extras import require

PACKAGE = Path(sklearn_lssvm.__file__).parent

# A layer may import only from those before it.
LAYERS = [
    {"_extras", "_numba_hooks", "_persistence", "_sklearn_hooks", "_source", "_warnings"},
    {"_kernels", "_simd"},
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
    """Yield the top-level parts of the package that a file imports."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        names = []
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [f"{alias.name}.__init__" for alias in node.names]
        yield from (name.split(".")[1] for name in names if name.startswith("sklearn_lssvm."))


def test_imports_run_one_way():
    backwards = []
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for other in imports(path):
            if other != own and RANK.get(other, len(LAYERS)) >= RANK[own]:
                backwards.append(f"{path.relative_to(PACKAGE)} imports {other}")
    assert backwards == []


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
