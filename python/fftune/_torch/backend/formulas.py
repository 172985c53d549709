"""Each pointwise operator as an expression in the hooks' vocabulary."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from ..._hooks import TYPES
from ..layouts import COMPLEX
from .graphs import Stop, arguments, is_static, name, value
from .points import MAPS, MIXES, Point, fixed


class Term(NamedTuple):
    text: str
    type: str  # Real, Complex or bool; or imaginary, for i times a Real, whose `exp` is much cheaper

    def to(self, wanted: str) -> str:
        """As PyTorch would cast it."""
        if self.type == "imaginary":
            return Term(f"Complex(0, {self.text})", "Complex").to(wanted)
        if self.type == wanted:
            return self.text
        if wanted == "bool":
            return f"({self.text} != 0)"
        return f"real({self.text})" if self.type == "Complex" else f"{wanted}({self.text})"

    @property
    def number(self) -> str:
        return self.to("Real" if self.type in ("Real", "bool") else "Complex")


_REAL_FUNCTIONS = "tan asin acos atan sinh cosh exp2 expm1 log2 log10 log1p erf erfc floor ceil rsqrt"
# Each keeps a NaN, as PyTorch's does.
_GREATER, _LESSER = "({0} > {1} || {0} != {0} ? {0} : {1})", "({0} < {1} || {0} != {0} ? {0} : {1})"
_ON_REALS = {
    **{function: function + "({0})" for function in _REAL_FUNCTIONS.split()},
    **{function: function + "({0}, {1})" for function in ("atan2", "hypot", "fmod", "copysign", "polar")},
    **dict.fromkeys(("maximum", "clamp_min"), _GREATER),
    **dict.fromkeys(("minimum", "clamp_max"), _LESSER),
    "complex": "Complex({0}, {1})",
    "fma": "{0} * {1} + {2}",
    "relu": "max({0}, Real(0))",
    "round": "rint({0})",
    "sigmoid": "1 / (1 + exp(-{0}))",
    "sign": "Real(({0} > 0) - ({0} < 0))",
    "lt": "{0} < {1}",
    "le": "{0} <= {1}",
    "gt": "{0} > {1}",
    "ge": "{0} >= {1}",
}
_ON_NUMBERS = {
    **{function: function + "({0})" for function in ("exp", "log", "sqrt", "sin", "cos", "tanh", "abs")},
    **dict.fromkeys(("_conj", "conj_physical", "_conj_physical"), "conj({0})"),
    **dict.fromkeys(("neg", "_neg_view"), "-{0}"),
    "add": "{0} + {1}",
    "sub": "{0} - {1}",
    "mul": "{0} * {1}",
    "div": "{0} / {1}",
    "pow": "pow({0}, {1})",
    "reciprocal": "Real(1) / {0}",
    "angle": "arg({0})",
    "sgn": "{0} == 0 ? {0} : {0} / abs({0})",
    "isnan": "{0} != {0}",
}
_EQUALITIES = {"eq": "==", "ne": "!="}
_ON_BOOLS = {
    f"{family}_{function}": text
    for family in ("logical", "bitwise")
    for function, text in {
        "and": "{0} && {1}",
        "or": "{0} || {1}",
        "xor": "{0} != {1}",
        "not": "!{0}",
    }.items()
}
_POWERS = {1: "{0}", 2: "{0} * {0}", 3: "{0} * {0} * {0}", 4: "({0} * {0}) * ({0} * {0})", 0.5: "sqrt({0})"}
_POWERS.update({-power: f"Real(1) / ({text})" for power, text in _POWERS.items()})
CASTS = (
    "convert_element_type",
    "_to_copy",
    "copy",
    "clone",
    "alias",
    "detach",
    "inductor_force_stride_order",
)
CONSTANTS = {"full": "fill_value", "scalar_tensor": "s"}
_INTEGERS = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)
_TESTS = ("lt", "le", "gt", "ge", "isnan", *_EQUALITIES)
_KNOWN = {*_ON_REALS, *_ON_NUMBERS, *_EQUALITIES, *_ON_BOOLS, *CASTS, *CONSTANTS, *MAPS, *MIXES, "where"}


def type_of(dtype: torch.dtype) -> str:
    return "bool" if dtype == torch.bool else "Complex" if dtype.is_complex else "Real"


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def is_known(node: Node) -> bool:
    return name(node) in _KNOWN and not str(node.target).endswith((".dtype", "_mode", ".decimals"))


def is_free(node: Node) -> bool:
    """Whether a hook loses nothing by repeating it."""
    return name(node) in (*MAPS, *CASTS, *CONSTANTS, "_conj", "_neg_view", "view_as_real")


def require_known(node: Node, real: torch.dtype, is_stored: bool = False) -> None:
    """Raises Stop unless a plan of this precision computes the node as PyTorch does.

    A cast to another precision will do if it `is_stored`, as that rounds it.
    """
    kind = name(node)
    if not is_known(node):
        raise Stop("is no pointwise operator that hooks know")
    inputs = node.all_input_nodes
    if not all(map(is_static, (node, *inputs))):
        raise Stop("has a dynamic shape or argument")
    traced = value(node)
    if any(value(n).device != traced.device and (value(n).ndim or not value(n).is_cpu) for n in inputs):
        raise Stop("changes device")
    # Integers that an operator promotes can as well be converted first.
    dtypes = [traced.dtype, *(value(n).dtype for n in inputs if value(n).dtype not in _INTEGERS)]
    if strange := [dtype for dtype in dtypes if dtype_name(dtype) not in TYPES]:
        raise Stop(f"works on {dtype_name(strange[0])}")
    if kind in MAPS and all(value(n).dtype == traced.dtype for n in inputs):
        return
    operands = [value(a) if isinstance(a, Node) else a for a in list(arguments(node).values())[:2]]
    dtype = torch.result_type(operands[0], operands[-1]) if kind in _TESTS else traced.dtype
    is_cast = kind in CASTS and all(
        value(n).dtype in (dtype, *(real, COMPLEX[real]) * is_stored) for n in inputs
    )
    takes_bools = kind in (*_ON_BOOLS, *CASTS, *CONSTANTS, *_EQUALITIES, "where")
    if dtype not in (real, COMPLEX[real]) and not is_cast and not (dtype == torch.bool and takes_bools):
        raise Stop(f"computes in {dtype_name(dtype)}, and the transform in {dtype_name(real)}")
    if kind in _ON_REALS and any(
        a.is_complex() if torch.is_tensor(a) else type(a) is complex for a in operands
    ):
        raise Stop("is known for real values only")
    if kind == "angle" and not value(inputs[0]).is_complex():
        raise Stop("is known for complex values only")
    if dtype == torch.bool and any(value(n).dtype not in (dtype, real, COMPLEX[real]) for n in inputs):
        raise Stop("tests a value of another precision")


def _keeping_imaginary(kind: str, terms: list[Term]) -> Term | None:
    types, texts = [term.type for term in terms], [term.text for term in terms]
    if kind == "exp" and types == ["imaginary"]:
        return Term(f"expi({texts[0]})", "Complex")
    is_scaled = types == ["imaginary", "Real"] or (kind == "mul" and types == ["Real", "imaginary"])
    if (kind in ("mul", "div") and is_scaled) or (kind == "neg" and types == ["imaginary"]):
        return Term(_ON_NUMBERS[kind].format(*texts), "imaginary")
    return None


def formula(node: Node, point: Point, inputs: list[Term], number: Callable[[str, Any], Term]) -> Term:
    """`inputs` are as `inputs_at` lists them. `number` gives the term for the argument of some name."""
    kind, given, result = name(node), arguments(node), type_of(value(node).dtype)
    if kind in CONSTANTS:
        return Term(number(kind, given[CONSTANTS[kind]]).to(result), result)
    if kind in MAPS or kind in CASTS:
        keeps = inputs[0].type == "imaginary" and result == "Complex"
        return inputs[0] if keeps else Term(inputs[0].to(result), result)
    if kind == "view_as_real":
        return Term(f"{('real', 'imag')[fixed(point[-1])]}({inputs[0].number})", result)
    if kind in MIXES:
        texts = {"view_as_complex": "Complex({}, {})", "linalg_cross": "{} * {} - {} * {}"}
        text = texts.get(kind) or " + ".join(["{}"] * len(inputs))
        return Term(
            text.format(*(term.to(result) if kind == "sum" else term.number for term in inputs)), result
        )

    of_node = dict(zip(node.all_input_nodes, inputs, strict=True))
    if kind == "pow" and not isinstance(exponent := given["exponent"], Node) and exponent in _POWERS:
        return Term(_POWERS[exponent].format(inputs[0].to(result)), result)
    alpha = given.pop("alpha", 1)
    terms = [of_node[a] if isinstance(a, Node) else number(key, a) for key, a in given.items()]
    if alpha != 1 or type(alpha) is not int:
        factor = of_node[alpha] if isinstance(alpha, Node) else number("alpha", alpha)
        is_real = {factor.type, terms[1].type} <= {"Real", "bool"}
        terms[1] = Term(f"{factor.number} * {terms[1].number}", "Real" if is_real else "Complex")
    if kind == "where":
        return Term(f"{terms[0].to('bool')} ? {terms[1].to(result)} : {terms[2].to(result)}", result)
    if kind in _ON_BOOLS:
        return Term(_ON_BOOLS[kind].format(*(term.to("bool") for term in terms)), result)
    if kind in _EQUALITIES or kind == "pow":
        common = "Real" if all(term.type in ("Real", "bool") for term in terms) else "Complex"
        text = _ON_NUMBERS.get(kind) or f"{{}} {_EQUALITIES[kind]} {{}}"
        return Term(text.format(*(term.to(common) for term in terms)), result)
    text = _ON_REALS.get(kind) or _ON_NUMBERS[kind]
    return _keeping_imaginary(kind, terms) or Term(text.format(*(term.number for term in terms)), result)
