"""A compiler pipeline in which an index is never counted from an array's end.

numba tests every signed index for being negative. In kernels, which do little but index, that costs up to
a tenth, and it keeps loops from being vectorised. `NUMBA_BOUNDSCHECK=1` finds any index that is negative.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import IRLegalization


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


class UnsignedIndexing(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        before = [each for each, _ in pipeline.passes]
        pipeline.add_pass_after(_UnsignIndices, before[before.index(IRLegalization) - 1])
        pipeline.finalize()
        return [pipeline]
