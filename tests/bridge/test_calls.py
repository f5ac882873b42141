import copy
import pickle
import time

import numpy as np
import pytest

from openra_league.bridge.calls import CLOCK, Call, make, make_with, nanoseconds
from openra_league.bridge.kernels import kernel, recorded

UNIT = np.dtype([("hp", "i2"), ("x", "f8")], align=True)


@kernel
def heal(first, last, units, amounts):
    if last > len(units):
        raise IndexError
    for index in range(first, last):
        units[index].hp += amounts[index, 2]
    return amounts.shape[1]


@kernel
def run(call, first, last, clock):
    return make(call), make_with(call, first, last), nanoseconds(clock)


def test_a_recorded_call_waits_until_a_kernel_makes_it_and_sees_its_arrays_as_they_are_then():
    units, amounts = np.zeros(4, UNIT), np.zeros((4, 6), np.int8)[:, ::2]
    ((function, arguments),) = recorded(lambda: heal(0, 2, units, amounts + 1))
    assert function is heal and not units["hp"].any()
    call, amounts[:, -1] = Call(function, *arguments[:3], amounts), (1, 2, 3, 4)
    before, (*returned, now), after = (
        time.perf_counter_ns(),
        run(call.words, 1, 3, CLOCK),
        time.perf_counter_ns(),
    )
    assert units["hp"].tolist() == [1, 4, 3, 0] and returned == [3, 3] and before <= now <= after
    with pytest.raises(RuntimeError, match="a kernel raised"):
        run(call.words, 0, 5, CLOCK)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_call_refuses_to_be_copied(duplicate):
    with pytest.raises(TypeError, match="cannot be copied"):
        duplicate(Call(heal, 0, 1, np.zeros(4, UNIT), np.zeros((4, 6), np.int8)[:, ::2]))


def test_an_argument_that_is_not_passed_in_words_is_refused():
    with pytest.raises(TypeError, match="only integers and arrays"):
        Call(heal, 0.5, 1, np.zeros(1, UNIT), np.zeros((1, 1)))
