import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data, which the project can't ship. See docs/development.md."""
    folder = Path(os.environ.get("FITBOOK_REFERENCE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no reference data: set FITBOOK_REFERENCE_DATA")
    return folder
