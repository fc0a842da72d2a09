import math

import pytest

from gym_agents.core.errors import (
    InputError,
    require_choice,
    require_cost,
    require_count,
    require_seconds,
    require_share,
)


@pytest.mark.parametrize("require", [require_cost, require_share, require_seconds])
@pytest.mark.parametrize("value", [-0.5, math.nan, math.inf, True, "1", None])
def test_only_a_finite_number_passes_for_one(require, value):
    require("price", 0.5)
    with pytest.raises(InputError, match=f"price must be a number .*, not {value!r}"):
        require("price", value)


@pytest.mark.parametrize(
    ("require", "inside", "outside"),
    [(require_cost, 0, -1e-9), (require_share, 1, 1.001), (require_seconds, 1e-9, 0)],
)
def test_a_bound_is_kept_exactly(require, inside, outside):
    require("price", inside)
    with pytest.raises(InputError):
        require("price", outside)


def test_a_count_may_reach_its_maximum_and_not_pass_it():
    require_count("seats", 6, 2, 6)
    with pytest.raises(InputError, match="seats may be 6 at most, not 7"):
        require_count("seats", 7, 2, 6)


def test_a_list_in_place_of_a_name_is_bad_input():
    with pytest.raises(InputError, match="Unknown mode"):
        require_choice("mode", ["fix"], {"fix": 1, "locate": 2})
