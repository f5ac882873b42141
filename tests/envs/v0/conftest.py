import pytest
from staging import ENGINES, Stage


@pytest.fixture(scope="module", params=ENGINES)
def stage(request):
    """With cash enough that no test waits for ore."""
    staged = Stage(request.param, "v0", cash=60_000, entities=True)
    yield staged
    staged.env.close()
