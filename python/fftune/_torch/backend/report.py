"""What the logger "fftune.compile" tells of each transform."""

import logging
import re
import textwrap
from collections.abc import Iterable, Mapping

from torch.fx import Node

Stops = Iterable[tuple[Node, str]]  # each operator that ended a fusion, and why

_log = logging.getLogger("fftune.compile")


def _where(node: Node) -> str:
    """The innermost line of the user's own."""
    frames = re.findall(r'File "(.*)", line (\d+)', node.meta.get("stack_trace") or "")
    own = [frame for frame in frames if not re.search(r"/(torch|fftune/_torch)/", frame[0])]
    return " at {}:{}".format(*own[-1]) if own else ""


def _lines(stops: Stops) -> list[str]:
    def called(node: Node) -> str:
        return str(getattr(node.target, "__name__", node.target)).partition(".")[0]

    return list(dict.fromkeys(f"  stopped: {called(node)}{_where(node)} {why}" for node, why in stops))


def fused(node: Node, plan: str, code: Mapping[str, str], operands: Mapping[str, str], stops: Stops) -> None:
    lines = [f"fused the transform{_where(node)} into {plan}"]
    lines += [f"  {hook}:\n{textwrap.indent(text, '    ')}" for hook, text in code.items()]
    lines += [f"  {label} is {meaning}" for label, meaning in operands.items()]
    _log.info("%s", "\n".join(lines + _lines(stops)))


def left(node: Node, stops: Stops) -> None:
    _log.info("%s", "\n".join([f"fused nothing into the transform{_where(node)}", *_lines(stops)]))


def failed(node: Node, error: Exception) -> None:
    _log.warning("fftune could not rewrite the operator%s, and leaves it as it is: %r", _where(node), error)
    _log.debug("where it failed:", exc_info=error)
