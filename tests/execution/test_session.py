from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from generator.execution.session import Session


def test_a_resource_is_made_once_and_closed_however_the_session_ends():
    with pytest.raises(KeyboardInterrupt), Session() as session:
        folder = Path(session.resource(TemporaryDirectory))
        assert Path(session.resource(TemporaryDirectory)) == folder
        assert folder.is_dir()
        raise KeyboardInterrupt
    assert not folder.exists()
