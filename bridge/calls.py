"""Calls of kernels as data, so that one small kernel can make any of them without returning to Python.

Calling a kernel by its name would compile all its code once more into each caller. This calls it by its
address, with its arguments as numba passes them: an integer is one machine word, and an array is several.
"""

import ctypes
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .arrays import Array
from .kernels import kernel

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
    """A kernel that works on a range of slots or rows, with all its other arguments: integers and arrays.

    Python makes it as `call(first, last)`, and a kernel as `make(call.words, first, last)`. A Call keeps its
    arrays alive, and sees what is written to them.
    """

    def __init__(self, kernel: Any, *arguments: int | Array) -> None:
        self._kernel, self._arguments = kernel, arguments

    def __call__(self, first: int, last: int) -> None:
        self._kernel(first, last, *self._arguments)

    def compile_ahead(self) -> None:
        """Begin to compile a large kernel on another core, if need be."""
        self._kernel.compile_ahead(tuple(map(numba.typeof, (0, 0, *self._arguments))))

    @cached_property
    def words(self) -> Array:
        """It is valid only while this Call is alive."""
        address = _address(self._kernel, (0, 0, *self._arguments))
        own = [address, 0, 0, *(word for each in self._arguments for word in _words(each))]
        words = np.zeros(WORDS, np.int64)
        words[: len(own)] = own
        return words

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy works out the addresses of its own arrays."""
        return Call, (self._kernel, *self._arguments)


class _Chain(Call):
    def __init__(self, calls: Sequence[Call]) -> None:
        super().__init__(_make_each, np.array([call.words for call in calls], np.int64).reshape(-1, WORDS))
        self._calls = calls

    def __reduce__(self) -> tuple[Any, ...]:
        return _Chain, (self._calls,)


def chain(calls: Sequence[Call]) -> Call:
    """One Call that makes all the `calls` for a slot or row before it goes on to the next."""
    return calls[0] if len(calls) == 1 else _Chain(calls)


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


def _typed_call(context: Any, words: Any, first: Any, last: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, _, _, *words = (builder.load(builder.gep(start, [_WORD(index)])) for index in range(WORDS))
        result, error = (cgutils.alloca_once_value(builder, _WORD(0)) for _ in range(2))
        shape = ir.FunctionType(ir.IntType(32), (result.type, error.type, *[_WORD] * (WORDS - 1)))
        builder.call(builder.inttoptr(address, shape.as_pointer()), (result, error, *arguments[1:], *words))
        with builder.if_then(cgutils.is_not_null(builder, builder.load(error)), likely=False):
            context.call_conv.return_user_exc(builder, RuntimeError, ("a kernel raised an error",))
        return context.get_dummy_value()

    return types.void(words, types.int64, types.int64), generate


def _typed_clock(context: Any, address: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        time = cgutils.alloca_once_value(builder, _WORD(0))
        shape = ir.FunctionType(ir.IntType(32), (time.type, _WORD))
        builder.call(builder.inttoptr(arguments[0], shape.as_pointer()), (time, _WORD(0)))
        return builder.load(time)

    return types.int64(types.int64), generate


def _typed_copy(context: Any, target: Any, source: Any, size: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, target, source, arguments[2], 1)
        return context.get_dummy_value()

    return types.void(types.int64, types.int64, types.int64), generate


def _typed_stack(context: Any, count: Any, dtype: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, item = (
            context.make_array(signature.return_type)(context, builder),
            context.get_data_type(dtype.dtype),
        )
        space, size = builder.alloca(item, arguments[0]), context.get_abi_sizeof(item)
        space.align = 64
        context.populate_array(
            array, data=space, shape=[arguments[0]], strides=[_WORD(size)], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return dtype.dtype[::1](types.int64, dtype), generate


make = intrinsic(_typed_call)
"""`make(words, first, last)` makes a Call inside a kernel."""
nanoseconds = intrinsic(_typed_clock)
"""Reads the time inside a kernel. The kernel is passed CLOCK, since it differs between processes."""
copy_bytes = intrinsic(_typed_copy)
"""`copy_bytes(target, source, size)` copies from one address to another inside a kernel."""
stack = intrinsic(_typed_stack)
"""`stack(count, dtype)` gives a kernel an array of its own, which lasts until the kernel returns."""


@kernel
def _make_each(first: int, last: int, calls: Array) -> None:
    for index in range(first, last):
        for call in range(len(calls)):
            make(calls[call], index, index + 1)
