"""The package as users get it: installed in an empty environment, away from the checkout."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]

TRAIN = """
import sklearn_lssvm as lssvm
from sklearn_lssvm import datasets

assert "site-packages" in lssvm.__file__
for model, (X, y) in [
    (lssvm.LatentSSVMClassifier(random_state=0), datasets.make_subclasses(random_state=0)),
    (lssvm.LatentSSVMClusterer(), datasets.make_cluster_sets(random_state=0)),
    (lssvm.LatentSSVMRanker(), datasets.make_queries(random_state=0)),
]:
    assert model.fit(X, y).score(X, y) > 0.7
    print(model.objective_)
"""

# Root may write anywhere, so permissions would prove nothing. This refuses as they would.
READ_ONLY = """
import os, sys

def refuse(event, args):
    writes = event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and str(args[0]).startswith(FOLDERS):
        raise PermissionError(args[0])

sys.addaudithook(refuse)
"""


def run(*command, cwd, **env):
    env = {**os.environ, "PYTHONPATH": "", **env}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def install(requirement, folder):
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", "--quiet", requirement, cwd=folder)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = shutil.copytree(ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build"))
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


def test_the_wheel_is_pure_typed_and_holds_only_the_package(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert wheel.name.endswith("py3-none-any.whl")
    assert "sklearn_lssvm/py.typed" in names
    assert all(name.startswith("sklearn_lssvm") for name in names)


def test_processes_that_compile_at_once_leave_a_cache_that_works(python, tmp_path):
    env = {**os.environ, "PYTHONPATH": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    processes = [
        subprocess.Popen(
            [python, "-c", TRAIN], cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True
        )
        for _ in range(3)
    ]
    outputs = {process.communicate()[0] for process in processes}
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert list(tmp_path.rglob("*.nbc"))
    assert outputs == {run(python, "-c", TRAIN, cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path))}


def test_an_upgrade_that_changes_only_an_inlined_function_runs_the_new_code(wheel, tmp_path):
    """pip leaves the old machine code behind, and here even the files' times stay as they were."""
    script = (
        "import numpy as np; from sklearn_lssvm.solver import Planes, Rows; "
        "print(Planes(np.zeros(1), table=Rows.of(np.zeros((1, 1)), intercept=True), row=0)"
        ".values(np.ones(2))[0])"
    )
    python = install(wheel, tmp_path / "environment")
    assert run(python, "-c", script, cwd=tmp_path, NUMBA_CACHE_DIR="") == "1.0\n"
    [package] = (tmp_path / "environment").rglob("site-packages/sklearn_lssvm")
    times = {path: path.stat().st_mtime_ns for path in package.rglob("*.py")}

    later = tmp_path / "later" / wheel.name
    later.parent.mkdir()
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(later, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"return constant +", b"return 2 * constant +")
            )
    run(python, "-m", "pip", "install", "--force-reinstall", "--no-deps", later, cwd=tmp_path)
    assert list(package.rglob("*.nbc"))
    for path, time in times.items():
        os.utime(path, ns=(time, time))
    assert run(python, "-c", script, cwd=tmp_path, NUMBA_CACHE_DIR="") == "2.0\n"


def test_it_trains_with_nowhere_to_write(python, tmp_path):
    folders = str(python.parents[1]), str(tmp_path)
    script = f"FOLDERS = {folders!r}\n{READ_ONLY}{TRAIN}"
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    assert len(run(python, "-c", script, cwd=tmp_path, **home).split()) == 3
    assert not [*tmp_path.rglob("*.nbi"), *python.parents[1].rglob("*.nbi")]


@pytest.mark.parametrize(
    ("call", "extra"),
    [
        ("plot.forest([[0, 1]], [0, 0])", "plot"),
        ("features.RecordPairs().fit([])", "records"),
        ("distributed.fit(LatentSSVMRanker(), [])", "dask"),
    ],
)
def test_a_missing_extra_is_named(python, tmp_path, call, extra):
    script = f"from sklearn_lssvm import *\ntry: {call}\nexcept ImportError as error: print(error)"
    assert f"'{extra}' extra" in run(python, "-c", script, cwd=tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_a_git_url_installs_and_trains(tmp_path):
    python = install(f"git+{ROOT.as_uri()}", tmp_path / "environment")
    assert len(run(python, "-c", TRAIN, cwd=tmp_path).split()) == 3
