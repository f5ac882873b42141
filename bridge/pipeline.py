"""numba's compiler pipeline, changed in two ways.

An index is never counted from an array's end. numba tests every signed index for being negative. In kernels,
which do little but index, that costs up to a tenth, and it keeps loops from being vectorised.
`NUMBA_BOUNDSCHECK=1` finds any index that is negative.

Code is optimised and assembled once, in its kernel. numba would do both again at each level of helpers.
"""

import logging
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import IRLegalization

_log = logging.getLogger(__name__)
"""It hears of each function that is compiled, at the level INFO."""


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignIndices(FunctionPass):  # type: ignore[misc]
    _name = "unsign_indices"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or (isinstance(node, ir.Expr) and node.op == "getitem")
            if indexes and signature is not None and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


class _KernelCode(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        """numba runs another pass before this one, for reference counts, which kernels don't have."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperCode(JITCodeLibrary):  # type: ignore[misc]
    """It is only ever linked into a kernel, so it has no machine code and no address of its own."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """numba would write the address of the function's environment into its machine code."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class Pipeline(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        _log.info("compiling a function")
        code = _HelperCode if self.state.flags.no_cpython_wrapper else _KernelCode
        self.state.library = code(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        before = [each for each, _ in pipeline.passes]
        pipeline.add_pass_after(_UnsignIndices, before[before.index(IRLegalization) - 1])
        pipeline.finalize()
        return [pipeline]
