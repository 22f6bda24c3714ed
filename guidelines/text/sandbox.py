"""Jinja2 that can only read data, and pays for each loop, filter and text that it makes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any

from jinja2 import StrictUndefined, Undefined, meta, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from guidelines.notices import notice
from guidelines.text.effort import TooMuchWork, expect, spend

LONGEST_TEXT = 100_000  # characters, of any text that is made on the way to the result
CHARACTERS_A_STEP = 100
LARGEST_NUMBER = 10**100

# These take about as long whatever they are given.
QUICK_FILTERS = ("count", "d", "default", "first", "last", "length", "items", "truncate")
LIST_FILTERS = (
    *("join", "list", "map", "max", "min", "reject", "rejectattr", "select", "selectattr"),
    *("sort", "sum", "unique"),
)
TEXT_FILTERS = ("abs", "capitalize", "float", "int", "lower", "string", "title", "trim", "upper")
FILTERS = (*QUICK_FILTERS, *LIST_FILTERS, *TEXT_FILTERS, "reverse")
BANNED = (
    *(nodes.Call, nodes.Macro, nodes.CallBlock, nodes.Assign, nodes.AssignBlock, nodes.With),
    *(nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends, nodes.Block, nodes.Pow),
)
# Put in by `_Metering`. With their spaces, they cannot be typed as filters.
AS_TEXT, EACH, REPEATED = "as text", "each item", "in each round"


class Sandbox(ImmutableSandboxedEnvironment):
    """Run what it compiles inside `effort.limited()`."""

    intercepted_binops = frozenset({"*", "%", "+"})

    def __init__(self, filters: Mapping[str, Callable[..., Any]], **options: Any) -> None:
        super().__init__(undefined=StrictUndefined, optimized=False, **options)
        self.globals.clear()
        offered = {name: self.filters[name] for name in FILTERS} | {"join": self._join, **filters}
        self.filters = {name: _metered(name, function) for name, function in offered.items()}
        self.filters[AS_TEXT] = pass_context(lambda _, value: _as_text(value))
        self.filters[EACH] = pass_context(lambda _, values: _each(values))
        self.filters[REPEATED] = pass_context(lambda _, values, loop: _repeated(values, loop))
        self.tests["divisibleby"] = lambda value, by: _number(value, "%") % by == 0
        self.tests["even"] = lambda value: _number(value, "%") % 2 == 0
        self.tests["odd"] = lambda value: _number(value, "%") % 2 == 1

    def compile(self, source: Any, *args: Any, **options: Any) -> Any:
        tree = self.parse(source) if isinstance(source, str) else source
        return super().compile(_Metering().visit(tree).set_environment(self), *args, **options)

    def names_in(self, source: str) -> set[str]:
        """The fields' first names. Jinja's own search for them would run unmetered constants."""
        tree = _Metering().visit(self.parse(source)).set_environment(self)
        return meta.find_undeclared_variables(tree)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator != "+":
            return super().call_binop(
                context, operator, _number(left, operator), _number(right, operator)
            )
        if isinstance(total := left + right, list | tuple):
            spend(len(total))
        elif isinstance(total, str):
            _pay_for_text(len(total))
        return total

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Fields are data: `order.items` means the order's items, never the method of a dict.
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            value = obj[argument]
        except (TypeError, LookupError):
            value = None
        spend(_steps(value))
        if value is None or value == "":
            return self.undefined(notice("field_empty", "“%(field)s” has no value", field=argument))
        return value

    def _join(self, values: Iterable[Any], d: Any = "", attribute: Any = None) -> str:
        path = [] if attribute is None else str(attribute).split(".")
        separator, parts, length = str(_as_text(d)), [], 0
        for value in values:
            for name in path:
                value = self.getitem(value, int(name) if name.isdigit() else name)
            parts.append(str(_as_text(value)))
            _refuse_long(length := length + len(parts[-1]) + len(separator))
        _pay_for_text(length)
        return separator.join(parts)


class _Metering(NodeTransformer):
    """Meters the loops and the making of text, for which Jinja's sandbox has no hook."""

    def visit_For(self, node: nodes.For) -> nodes.For:
        for inner in _same_in_each_round(node):
            inner.iter = _through(REPEATED, inner.iter, nodes.Name("loop", "load"))
        self.generic_visit(node)
        node.iter = _through(EACH, node.iter)
        return node

    def visit_Output(self, node: Any) -> Any:
        self.generic_visit(node)
        node.nodes = [_through(AS_TEXT, part) for part in node.nodes]
        return node

    visit_Concat = visit_Output


def _same_in_each_round(outer: nodes.For) -> Iterator[nodes.For]:
    """The inner loops that run in every round of `outer`, over the same items."""
    changing = {"loop", *_names(outer.target)}
    for part in outer.body:
        if isinstance(part, nodes.For) and changing.isdisjoint(_names(part.iter)):
            yield part


def _names(node: nodes.Node) -> set[str]:
    return {n.name for n in [node, *node.find_all(nodes.Name)] if isinstance(n, nodes.Name)}


def _repeated(values: Any, outer: LoopContext) -> Any:
    if outer.first and isinstance(values, list):
        expect(len(values) * outer.length)
    return values


def _through(name: str, node: nodes.Node, *arguments: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=node.lineno)


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    # Jinja runs a filter on constants while compiling, unless it needs the context.
    @pass_context
    def run(context: Context, value: Any, /, *arguments: Any, **options: Any) -> Any:
        spend()
        if name in LIST_FILTERS:
            value = _each(value)
        elif name == "reverse":
            spend(len(value) // CHARACTERS_A_STEP if isinstance(value, Sized) else 0)
        elif name not in QUICK_FILTERS:
            _as_text((value, *arguments, *options.values()))
        return context.call(function, value, *arguments, **options)

    return run


def _steps(value: Any) -> int:
    return 1 + len(value) // CHARACTERS_A_STEP if isinstance(value, str) else 1


def _each(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        spend(_steps(value))
        yield value


def _as_text(value: Any) -> Any:
    """The value itself, once it is known to be short enough to write out."""
    length, waiting = 0, [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict | list | tuple):
            spend(len(part))
            waiting += part.items() if isinstance(part, dict) else part
        elif isinstance(part, str | int):
            _refuse_long(length := length + len(str(part)))
    _pay_for_text(length)
    return value


def _pay_for_text(length: int) -> None:
    _refuse_long(length)
    spend(1 + length // CHARACTERS_A_STEP)


def _refuse_long(length: int) -> None:
    if length > LONGEST_TEXT:
        limit = f"{LONGEST_TEXT:,}"
        raise TooMuchWork(
            notice("text_too_long", "This makes a text of more than %(n)s characters.", n=limit)
        )


def _number(value: Any, sign: str) -> Any:
    """On a text or a list, `*` and `%` could make one of any size."""
    if isinstance(value, Undefined):
        bool(value)  # raises, and names the field
    if not isinstance(value, int | float):
        raise TypeError(notice("numbers_only", "%(sign)s works on numbers only.", sign=sign))
    if abs(value) > LARGEST_NUMBER:
        raise TooMuchWork(notice("number_too_large", "This makes a number of over 100 digits."))
    return value


def refuse_constant_excess(sandbox: Sandbox, node: nodes.Node, roots: Iterable[str]) -> None:
    """Runs each part that reads no field, and so uses up its tree. Raises `TooMuchWork`."""
    is_work = isinstance(node, nodes.For | nodes.Filter)
    if not is_work or any(name.name in roots for name in node.find_all(nodes.Name)):
        for child in list(node.iter_child_nodes()):
            refuse_constant_excess(sandbox, child, roots)
        return
    part = node if isinstance(node, nodes.For) else nodes.Output([node], lineno=node.lineno)
    try:
        sandbox.from_string(nodes.Template([part], lineno=1)).render()
    except TooMuchWork:
        raise
    except Exception:  # out of its place, a part may lack a loop's item
        return
