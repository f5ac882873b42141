import pytest

from openra_league.bridge.errors import InputError
from openra_league.bridge.extras import require_extra


def test_only_the_missing_packages_of_an_extra_are_named():
    require_extra("sums", "maths", "numpy", "scipy")
    with pytest.raises(InputError, match=r"^sums needs .* `maths` extra; .*: pip install abacus slide_rule$"):
        require_extra("sums", "maths", "abacus", "numpy", "slide_rule")
