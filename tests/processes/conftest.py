import pytest

pytest.register_assert_rewrite("tests.processes.outage", "tests.processes.scenes")

from tests.processes.scenes import Model  # noqa: E402


@pytest.fixture(scope="module")
def model():
    with Model() as model:
        yield model
        assert model.rejections == []
