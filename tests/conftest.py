import os
from pathlib import Path

import pytest

os.environ.setdefault("MPLBACKEND", "Agg")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data. Without it a test is skipped, except in CI, where it fails."""
    default = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SKLEARN_LSSVM_DATA", default))
    if not folder.is_dir():
        reason = f"no real data in {folder}: point SKLEARN_LSSVM_DATA to it"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder
