"""Four floats in one machine register.

LLVM leaves loops of a dozen numbers unvectorised, and those are all that a local model has.
In plain Python, lanes are a NumPy array of four.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from evorules.jit import OPTIONS

N_LANES = 4
_VECTOR = ir.VectorType(ir.DoubleType(), N_LANES)


def padded(count: int) -> int:
    return -(-count // N_LANES) * N_LANES


def load(numbers: np.ndarray, start: int) -> Any:
    """Four numbers of a contiguous array."""
    return numbers[start : start + N_LANES].copy()


def store(numbers: np.ndarray, start: int, lanes: Any) -> None:
    numbers[start : start + N_LANES] = lanes


def spread(number: float) -> Any:
    return np.full(N_LANES, number)


def total(lanes: Any) -> float:
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = target.make_array(signature.args[0])(target, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def _load(context: Any, numbers: Any, start: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(target, builder, signature, arguments), align=8)

    return _LANES(numbers, types.int64), generate


@intrinsic
def _store(context: Any, numbers: Any, start: Any, lanes: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(target, builder, signature, arguments), align=8)
        return target.get_dummy_value()

    return types.none(numbers, types.int64, _LANES), generate


@intrinsic
def _spread(context: Any, number: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _VECTOR(ir.Undefined)
        for lane in range(N_LANES):
            lanes = builder.insert_element(lanes, arguments[0], ir.IntType(32)(lane))
        return lanes

    return _LANES(types.float64), generate


@intrinsic
def _total(context: Any, lanes: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], ir.IntType(32)(n)) for n in range(4))
        return builder.fadd(builder.fadd(a, b), builder.fadd(c, d))

    return types.float64(_LANES), generate


def _teach_operator(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(context: Any, a: Any, b: Any) -> Any:
        return _LANES(a, b), lambda target, builder, _, pair: getattr(builder, instruction)(*pair)

    @overload(function, jit_options=OPTIONS, strict=False)
    def choose(a: Any, b: Any) -> Any:
        return (lambda a, b: apply(a, b)) if a == b == _LANES else None


_teach_operator(operator.add, "fadd")
_teach_operator(operator.sub, "fsub")
_teach_operator(operator.mul, "fmul")
overload(load, jit_options=OPTIONS, strict=False)(lambda a, b: lambda a, b: _load(a, b))
overload(store, jit_options=OPTIONS, strict=False)(lambda a, b, c: lambda a, b, c: _store(a, b, c))
overload(spread, jit_options=OPTIONS, strict=False)(lambda a: lambda a: _spread(a))
overload(total, jit_options=OPTIONS, strict=False)(lambda a: lambda a: _total(a))
