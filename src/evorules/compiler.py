"""A shorter way through Numba's compiler, for kernels that are made of many small functions.

Numba links, optimises and assembles each function, and does so again as part of each caller. Here
all of that happens once, in the kernel. This is the only module that overrides Numba's internals.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import ir, typed_passes, untyped_passes
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.datamodel.models import TupleModel
from numba.extending import register_model

# These look for closures and whole-array expressions, which no kernel has.
_IDLE_PASSES = (untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites)


class _Code(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _InlinedCode(_Code):
    """LLVM code that waits, as it was written, for a kernel to take it in."""

    # It has no machine code, and so nowhere to put the Python objects that it never uses.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelCode(_Code):
    def finalize(self) -> None:
        # A function is only linked in if its caller is there already.
        self._linking_libraries = [*_callees_first(self, set())][-2::-1]
        super().finalize()

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        # Most loops are a few turns long, so unrolling them would only lengthen the compilation.
        options.loop_unrolling = options.loop_interleaving = False
        options.loop_vectorization = options.slp_vectorization = True
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


def _callees_first(code: Any, seen: set[Any]) -> Iterator[Any]:
    seen.add(code)
    for callee in code._linking_libraries:
        if callee not in seen:
            yield from _callees_first(callee, seen)
    yield code


@register_pass(mutates_CFG=False, analysis_only=False)
class _NoWrapping(FunctionPass):
    """Take array indexes as unsigned, which spares each access its test for a negative one."""

    _name = "evorules_no_wrapping"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_write = isinstance(node, ir.SetItem | ir.StaticSetItem)
            is_read = isinstance(node, ir.Expr) and node.op in ("getitem", "static_getitem")
            if (is_read or is_write) and signature and isinstance(signature.args[0], types.Array):
                array, index, *value = state.calltypes.pop(node).args
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(part) for part in index])
    return types.uintp if isinstance(index, types.Integer) else index


class KernelCompiler(Compiler):
    code_type: type[_Code] = _KernelCode

    def define_pipelines(self) -> Any:
        self.state.library = self.code_type(self.state.targetctx.codegen(), "evorules")
        self.state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0] not in _IDLE_PASSES]
        pipeline.add_pass_after(_NoWrapping, typed_passes.PreLowerStripPhis)
        pipeline.finalize()
        return [pipeline]


class InlineCompiler(KernelCompiler):
    code_type = _InlinedCode


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without first importing all that Numba can compile, which takes a third of a second."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def keep_on_disk(dispatcher: Any) -> None:
    """Raises RuntimeError if no folder is writable."""
    dispatcher._cache = _KernelCache(dispatcher.py_func)


class _WholeTuple(TupleModel):
    """Passed as one value. Numba would write out a population's hundred parts at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@register_model(types.NamedTuple)
def _tuple_model(manager: Any, kind: Any) -> TupleModel:
    is_ours = kind.instance_class.__module__.startswith("evorules.")
    return (_WholeTuple if is_ours else TupleModel)(manager, kind)
