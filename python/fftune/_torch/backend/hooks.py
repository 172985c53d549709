"""Writing a hook: the statements that compute nodes at one point, and the operands that they read."""

import functools
import math
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from ..._hooks import MAX_COMPONENTS
from .formulas import CASTS, Term, dtype_name, formula, is_free, require_known, type_of
from .graphs import BY_INDEX, Stop, arguments, is_static, is_view, name, value
from .points import Along, Place, Point, fixed, inputs_at
from .steps import MAX_INNER_STRIDE, Operand, is_host_scalar


class Domain(NamedTuple):
    """The points at which a hook runs. `Along` counts the batch's axes, then the fields', then the grid's."""

    batch: tuple[int, ...]
    fields: int
    grid: tuple[int, ...]
    indices: tuple[str, ...]  # an expression for each axis of the grid

    @property
    def lengths(self) -> tuple[int, ...]:
        return (*self.batch, self.fields, *self.grid)

    @property
    def ranks(self) -> tuple[int, int]:
        return len(self.batch), len(self.grid)

    def index_at(self, at: Along | int) -> str:
        """Empty if the code has no word for it."""
        if not isinstance(at, Along):
            return str(at)
        axis = at.axis - len(self.batch) - 1
        return self.indices[axis] if axis >= 0 and not at.shift else ""

    def operand(self, name: str, tensor: int, point: Point, components: dict[int, int]) -> Operand:
        """`components` has the lengths of the tensor's axes that the code indexes itself."""
        own = {at.axis: axis for axis, at in enumerate(point) if isinstance(at, Along)}
        field = len(self.batch)
        axes = [own.get(axis) for axis in range(len(self.lengths))]
        lengths = [n if a < field or a in own else 1 for a, n in enumerate(self.lengths)]
        if components:
            axes[field : field + 1], lengths[field : field + 1] = components, components.values()
        origin = [0 if isinstance(at, Along) else at for at in point]
        return Operand(
            name, tensor, lengths, axes, origin, math.prod(components.values()) if components else 0
        )


class Operands:
    """What the hooks of one step read."""

    def __init__(self, real: torch.dtype, barred: dict[Node, str], has_literals: bool) -> None:
        """`barred` nodes are read and not computed. Floats are operands unless the step `has_literals`."""
        self.real, self.barred, self._has_literals = real, barred, has_literals
        self.tensors: list[tuple[Node, tuple[int, ...]]] = []  # each with the shifts that it needs first
        self.reads: list[Operand] = []
        self.numbers: dict[str, float] = {}
        self.computed: set[Node] = set()
        self.stops: dict[Node, str] = {}
        self._terms: dict[tuple[Node, str], Term] = {}

    def _label(self, is_scalar: bool) -> str:
        """A float has the same one once torch.compile has seen it change and made it a tensor."""
        letter, labels = "s" if is_scalar else "a", (*self.numbers, *(read.name for read in self.reads))
        return f"{letter}{sum(label.startswith(letter) for label in labels)}"

    def read(self, domain: Domain, place: Place, components: dict[int, int]) -> str:
        node, point = place
        tensor = (node, tuple(at.shift if isinstance(at, Along) else 0 for at in point))
        if tensor not in self.tensors:
            self.tensors.append(tensor)
        label = self._label(is_host_scalar(value(node)))
        self.reads.append(domain.operand(label, self.tensors.index(tensor), point, components))
        return label

    def note(self, node: Node, stop: Stop) -> None:
        """Unless it is no news that a hook ends at this node."""
        if str(stop) and name(node) and not (is_view(node) and stop.node is None):
            self.stops[node] = str(stop)

    def meanings(self) -> dict[str, str]:
        nodes = {read.name: self.tensors[read.tensor][0] for read in self.reads if read.name}
        arrays = {label: f"{dtype_name(value(n).dtype)}{list(value(n).shape)}" for label, n in nodes.items()}
        return arrays | {label: repr(number) for label, number in self.numbers.items()}

    def _real(self, number: float) -> str:
        if type(number) is not float or (self._has_literals and math.isfinite(number)):
            return f"Real({number if abs(number) < 2**31 else float(number)!r})"
        self.numbers[label := self._label(is_scalar=True)] = number
        return label

    def number(self, node: Node, argument: str, number: Any) -> Term:
        if (node, argument) not in self._terms:
            if isinstance(number, bool):
                term = Term(str(number).lower(), "bool")
            elif not isinstance(number, complex):
                term = Term(self._real(number), "Real")
            elif number.real == 0:
                term = Term(self._real(number.imag), "imaginary")
            else:
                term = Term(f"Complex({self._real(number.real)}, {self._real(number.imag)})", "Complex")
            self._terms[node, argument] = term
        return self._terms[node, argument]


class Hook:
    def __init__(
        self,
        operands: Operands,
        domain: Domain,
        inside: Collection[Node] = (),
        given: Callable[[Place], Term | None] = lambda _: None,
        has_components: bool = False,
    ) -> None:
        """Nodes `inside` follow from the transform, whose own values are `given`."""
        self._operands, self._domain, self._inside, self._given = operands, domain, inside, given
        self._has_components = has_components
        self._terms: dict[Place, Term] = {}
        self._labels: dict[Place, str] = {}
        self.lines: list[str] = []

    def term(self, node: Node, point: Point) -> Term:
        if (node, point) not in self._terms:
            self._terms[node, point] = self._named(self._given((node, point)) or self._term(node, point))
        return self._terms[node, point]

    def stored(self, node: Node, point: Point) -> Term:
        """For a node that the hook writes to memory, which does the rounding of a cast."""
        if name(node) not in CASTS:
            return self.term(node, point)
        require_known(node, self._operands.real, is_stored=True)
        self._operands.computed.add(node)
        return self.term(*inputs_at(node, point)[0])

    def text(self, assignments: Iterable[str]) -> str:
        return "\n".join((*self.lines, *assignments))

    def _named(self, term: Term) -> Term:
        if term.text.isidentifier():
            return term
        label = f"t{len(self.lines)}"
        self.lines.append(f"const {term.type.replace('imaginary', 'Real')} {label} = {term.text};")
        return Term(label, term.type)

    def _term(self, node: Node, point: Point) -> Term:
        if BY_INDEX in node.meta and all(indices := [self._domain.index_at(at) for at in point]):
            return Term(node.meta[BY_INDEX](indices), type_of(value(node).dtype))
        if (obstacle := self._obstacle(node, point)) and node not in self._inside:
            self._operands.note(node, obstacle)
            return self._read(node, point)
        try:
            if obstacle:
                raise obstacle
            return self._computed(node, point)
        except Stop as stop:
            stop.node = stop.node or node
            raise

    def _computed(self, node: Node, point: Point) -> Term:
        self._operands.computed.add(node)
        places = inputs_at(node, point)
        if _is_squared_size(node) and not self._obstacle(*places[0]):
            self._operands.computed.add(places[0][0])
            return Term(f"norm({self.term(*inputs_at(*places[0])[0]).number})", "Real")
        inputs = [self.term(*place) for place in places]
        return formula(node, point, inputs, functools.partial(self._operands.number, node))

    def _obstacle(self, node: Node, point: Point) -> Stop | None:
        try:
            if node in self._inside:
                require_known(node, self._operands.real)
            else:
                self._require_gain(node, point)
        except Stop as stop:
            return stop
        return None

    def _require_gain(self, node: Node, point: Point) -> None:
        """For a node that could also be read from memory. A Stop that says nothing is no news."""
        traced, domain = value(node), self._domain
        is_small = traced.numel() < math.prod(domain.lengths)
        if node in self._operands.barred:
            raise Stop(self._operands.barred[node])
        arrays = [source for source in node.all_input_nodes if is_static(source) and value(source).ndim]
        is_cheap = is_free(node) or (name(node) in ("mul", "neg") and len(arrays) <= 1)
        if (is_small and not is_cheap) or name(node) in ("sum", "linalg_cross"):
            raise Stop("" if is_small else "moves values between points")
        if is_host_scalar(traced) and name(node) not in CASTS and node.all_input_nodes:
            raise Stop
        require_known(node, self._operands.real)
        inputs = inputs_at(node, point)
        if any(isinstance(at, Along) and at.shift for _, indices in inputs for at in indices):
            raise Stop("is shifted against the transform")
        if name(node) == "view_as_complex" and self._obstacle(*inputs[0]):
            raise Stop
        last = Along(len(domain.lengths) - 1)
        if not is_free(node) and last in point and traced.stride(point.index(last)) > MAX_INNER_STRIDE:
            raise Stop("is stored with another axis last")

    def _read(self, node: Node, point: Point) -> Term:
        traced, real = value(node), self._operands.real
        components = {a: n for a, n in enumerate(traced.shape) if n > 1 and not isinstance(point[a], Along)}
        if not self._has_components or math.prod(components.values()) > MAX_COMPONENTS:
            components = {}
        first = (node, tuple(0 if axis in components else at for axis, at in enumerate(point)))
        if first not in self._labels:
            self._labels[first] = self._operands.read(self._domain, first, components)
        component = 0
        for axis, length in components.items():
            component = component * length + fixed(point[axis])
        text = self._labels[first] + f"[{component}]" * bool(components)
        text, kind = f"conj({text})" if traced.is_conj() else text, type_of(traced.dtype)
        is_wider = traced.dtype in (torch.float64, torch.complex128) and real == torch.float32
        return Term(f"{kind}({text})" if is_wider and not is_host_scalar(traced) else text, kind)


def _is_squared_size(node: Node) -> bool:
    return name(node) == "pow" and arguments(node)["exponent"] == 2 and name(node.all_input_nodes[0]) == "abs"
