import pytest

from tests.audit.authority import running_authority


@pytest.fixture
def authority(tmp_path, settings):
    with running_authority(tmp_path / "authority") as running:
        settings.TIMESTAMP_AUTHORITIES = [running.url]
        yield running
