import copy
import time

import numpy as np
import pytest

from openra_league.bridge.calls import CLOCK, Call, chain, make, nanoseconds
from openra_league.bridge.kernels import kernel

UNIT = np.dtype([("hp", "i2"), ("x", "f8")], align=True)


@kernel
def heal(first, last, units, amounts):
    if last > len(units):
        raise IndexError
    for index in range(first, last):
        units[index].hp += amounts[index, 2]


@kernel
def run(call, first, last, clock):
    make(call, first, last)
    return nanoseconds(clock)


def test_a_call_is_made_from_python_or_a_kernel_and_sees_its_arrays_as_they_are_then():
    units, amounts = np.zeros(4, UNIT), np.zeros((4, 6), np.int8)[:, ::2]
    call, amounts[:, -1] = Call(heal, units, amounts), (1, 2, 3, 4)
    call(0, 2)
    before, now, after = time.perf_counter_ns(), run(call.words, 1, 3, CLOCK), time.perf_counter_ns()
    assert units["hp"].tolist() == [1, 4, 3, 0] and before <= now <= after
    with pytest.raises(RuntimeError, match="a kernel raised"):
        run(call.words, 0, 5, CLOCK)


def test_a_copied_chain_works_on_the_copies_of_its_arrays():
    units, amounts = np.zeros(4, UNIT), np.ones((4, 3), np.int8)
    both = chain([Call(heal, units, amounts)] * 2)
    copied, copies = copy.deepcopy((both, units))
    copied(1, 3)
    assert copies["hp"].tolist() == [0, 2, 2, 0] and not units["hp"].any()


def test_an_argument_that_is_not_passed_in_words_is_refused():
    with pytest.raises(TypeError, match="only integers and arrays"):
        chain([Call(heal, np.zeros(1, UNIT), 0.5)] * 2)
