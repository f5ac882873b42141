"""Calls of kernels as data, so that one small kernel can make any of them without returning to Python.

Calling a kernel by its name would compile all its code once more into each caller. This calls it by its
address, with its arguments as numba passes them: an integer is one machine word, and an array is several.
"""

import ctypes
from collections.abc import Sequence
from typing import Any, NoReturn

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .arrays import Array
from .kernels import helper

WORDS = 128
"""The length of a call in machine words: the kernel's address, its arguments, and padding that it ignores."""
CLOCK: int = ctypes.cast(
    getattr(ctypes.pythonapi, "PyTime_PerfCounterRaw", None)
    or ctypes.pythonapi._PyTime_GetPerfCounterWithInfo,
    ctypes.c_void_p,
).value  # type: ignore[assignment]
"""The address of the C function behind `time.perf_counter_ns`, which kernels can call without the GIL.

Python 3.13 renamed that function, so both names are tried.
"""
_WORD = ir.IntType(64)
_addresses: dict[tuple[object, ...], int] = {}


class Call:
    """A kernel with its arguments, which are integers, arrays, and lists of Calls, passed as rows of words.

    A Call keeps its arrays alive, and sees what is written to them. Only one thread at a time may make it.
    """

    def __init__(self, kernel: Any, *arguments: "int | Array | list[Call]") -> None:
        plain = [table(each) if isinstance(each, list) else each for each in arguments]
        words = [_address(kernel, plain), *(word for each in plain for word in _words(each))]
        self.words = np.zeros(WORDS, np.int64)
        self.words[: len(words)] = words
        self._kept = arguments, plain

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Call holds the addresses of its arrays, so it cannot be copied or pickled")


def table(calls: Sequence[Call]) -> Array:
    """The calls as one array, [call, WORDS]. It is valid only while the Calls themselves are alive."""
    return np.array([call.words for call in calls], np.int64).reshape(len(calls), WORDS)


def _address(kernel: Any, arguments: Sequence[int | Array]) -> int:
    kinds = (
        (each.dtype, each.ndim, each.flags.num) if isinstance(each, np.ndarray) else type(each)
        for each in arguments
    )
    if (key := (kernel, *kinds)) not in _addresses:
        signature = tuple(map(numba.typeof, arguments))
        if not all(isinstance(each, types.Array) or each == types.int64 for each in signature):
            raise TypeError(f"a Call takes only integers and arrays, not {signature}")
        kernel.compile(signature)
        compiled = kernel.overloads[signature]
        _addresses[key] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return _addresses[key]


def _words(argument: int | Array) -> tuple[int, ...]:
    if not isinstance(argument, np.ndarray):
        return (argument,)
    owners = 0, 0  # numba's two fields for reference counting, which kernels do not use
    return *owners, argument.size, argument.itemsize, argument.ctypes.data, *argument.shape, *argument.strides


def _typed_call(context: Any, words: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, *words = (builder.load(builder.gep(first, [_WORD(index)])) for index in range(WORDS))
        result, error = (cgutils.alloca_once_value(builder, _WORD(0)) for _ in range(2))
        shape = ir.FunctionType(ir.IntType(32), (result.type, error.type, *[_WORD] * len(words)))
        builder.call(builder.inttoptr(address, shape.as_pointer()), (result, error, *words))
        with builder.if_then(cgutils.is_not_null(builder, builder.load(error)), likely=False):
            context.call_conv.return_user_exc(builder, RuntimeError, ("a kernel raised an error",))
        return builder.load(result)

    return types.int64(words), generate


def _typed_clock(context: Any, address: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        time = cgutils.alloca_once_value(builder, _WORD(0))
        shape = ir.FunctionType(ir.IntType(32), (time.type, _WORD))
        builder.call(builder.inttoptr(arguments[0], shape.as_pointer()), (time, _WORD(0)))
        return builder.load(time)

    return types.int64(types.int64), generate


_call = intrinsic(_typed_call)
nanoseconds = intrinsic(_typed_clock)
"""Reads the time inside a kernel. The kernel is passed CLOCK, since it differs between processes."""


@helper
def make(call: Array) -> int:
    """Make a call, given as its words. Returns the integer that its kernel returns, if any."""
    return int(_call(call))


@helper
def make_with(call: Array, first: int, second: int) -> int:
    """Make a call, with `first` and `second` in place of its first two arguments."""
    call[1], call[2] = first, second
    return make(call)
