"""Canned responses: Jinja2 in a sandbox, where a missing field makes a template unusable."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from babel.numbers import is_currency
from jinja2 import ChainableUndefined, Template, TemplateSyntaxError, nodes, pass_context
from jinja2.runtime import Context

from guidelines.notices import notice
from guidelines.text import effort
from guidelines.text.formats import FORMATS, Locale, with_cents
from guidelines.text.outline import on_one_line
from guidelines.text.prices import AS_PRICE, mark_prices
from guidelines.text.sandbox import BANNED, Sandbox, refuse_constant_excess

ROOTS = ("std", "tools", "journey", "fields")  # the last is given when the agent speaks first
MAX_OUTPUT = 8000
MAX_LOOP_DEPTH = 2
LOCALE = "the locale"  # with its space, it cannot be typed as a field
USUAL_LOCALE = Locale()


class Unusable(Exception):
    """The template cannot be filled in with these fields."""


class Gap(ChainableUndefined):
    """An empty field that does not stop the reply: false in a test, and some words in the text."""

    __slots__ = ("words",)

    def __init__(self, words: str) -> None:
        super().__init__(notice("gap_used", "A field that it works with has no value."))
        self.words = words

    def __str__(self) -> str:
        return self.words


def with_gaps(data: Any, gap: Any) -> Any:
    """Only fields that are there and empty. One that is not there is still missing."""
    if isinstance(data, dict):
        return {n: gap if part in (None, "") else with_gaps(part, gap) for n, part in data.items()}
    return [with_gaps(part, gap) for part in data] if isinstance(data, list) else data


def _format(pattern: str, *values: Any) -> str:
    if re.search(r"%[^a-zA-Z%]*(\d{3}|\*)", pattern):
        raise Unusable(notice("format_wide", "A format cannot be wider than 99 characters."))
    return pattern % values


def _round(value: float, digits: int = 0) -> float:
    return round(value, max(-20, min(digits, 20)) or None)


def _shown(value: Any) -> Any:
    if not isinstance(value, list | dict):
        return value
    return on_one_line(value, lambda leaf: "" if leaf in (None, [], {}) else str(leaf))


def _in_locale(write: Callable[..., Any]) -> Callable[..., Any]:
    @pass_context
    def run(context: Context, value: Any, *arguments: Any, **options: Any) -> Any:
        return write(context.get(LOCALE, USUAL_LOCALE), value, *arguments, **options)

    return run


_sandbox = Sandbox(
    {"format": _format, "round": _round, AS_PRICE: with_cents}
    | {name: _in_locale(write) for name, write in FORMATS.items()},  # type: ignore[arg-type]
    finalize=_shown,
)


def _currency_fault(tree: nodes.Template) -> str:
    named = [f.args[0] for f in tree.find_all(nodes.Filter) if f.name == "money" and f.args]
    codes = [str(node.value).upper() for node in named if isinstance(node, nodes.Const)]
    if unknown := [code for code in codes if code and not is_currency(code)]:
        return notice(
            "currency_unknown",
            "“%(code)s” is not a currency. Write one such as USD.",
            code=unknown[0],
        )
    return ""


def _refuse_sure_failure(tree: nodes.Template) -> None:
    """Raises `Unusable` if the fields' values could make no difference."""
    for term in tree.find_all(nodes.BinExpr):
        if (sign := term.operator) in "*%" and any(map(_is_text_or_list, (term.left, term.right))):
            raise Unusable(notice("numbers_only", "%(sign)s works on numbers only.", sign=sign))
    parts: list[nodes.Node] = []
    for node in tree.body:
        is_output = isinstance(node, nodes.Output)
        parts += [nodes.Output([one]) for one in node.iter_child_nodes()] if is_output else [node]
    fixed = [part for part in parts if not any(paths(part))]
    unchanging = nodes.Template(fixed)
    unchanging.set_lineno(1)
    _filled(_compile(unchanging), {})


def _is_text_or_list(node: nodes.Node) -> bool:
    is_text = isinstance(node, nodes.Const) and isinstance(node.value, str)
    return is_text or isinstance(node, nodes.List | nodes.Tuple | nodes.Concat)


def _loop_depth(node: nodes.Node) -> int:
    inner = max(map(_loop_depth, node.iter_child_nodes()), default=0)
    return inner + isinstance(node, nodes.For)


def _is_plain(template: str) -> bool:
    return "{" not in template


@lru_cache(maxsize=2048)
def fault(template: str) -> str:
    """Why this template could never be used, or an empty string."""
    if _is_plain(template):
        return ""
    try:
        tree = _sandbox.parse(template)
        if next(tree.find_all(BANNED), None):
            return notice(
                "template_banned",
                "A reply can use fields, filters, {%% if %%} and {%% for %%}, but nothing else.",
            )
        if _loop_depth(tree) > MAX_LOOP_DEPTH:
            return notice("loops_deep", "Loops can be nested %(n)s deep at most.", n=MAX_LOOP_DEPTH)
        if problem := _currency_fault(tree):
            return problem
        if odd := {f.name for f in tree.find_all(nodes.Filter)} - _sandbox.filters.keys():
            return notice(
                "filter_unknown",
                "“%(name)s” is not a format or a filter. Check its spelling.",
                name=min(odd),
            )
        unknown = sorted(_sandbox.names_in(template) - set(ROOTS))
        with effort.limited():
            refuse_constant_excess(_sandbox, tree, ROOTS)
        if not unknown:
            _refuse_sure_failure(_sandbox.parse(template))
    except (effort.TooMuchWork, Unusable) as excess:
        return str(excess)
    except TemplateSyntaxError as error:
        return notice(
            "bad_braces",
            "The braces on line %(n)s are not right: %(why)s",
            n=error.lineno,
            why=error.message,
        )
    except RecursionError:
        return notice("template_deep", "This template is nested too deeply.")
    if unknown:
        return notice(
            "not_a_field",
            "“%(name)s” is not a field. Fields look like {{ std.customer.name }}.",
            name=unknown[0],
        )
    return ""


@lru_cache(maxsize=2048)
def _compiled(template: str) -> Template:
    if problem := fault(template):
        raise Unusable(problem)
    return _compile(mark_prices(_sandbox.parse(template)))


def _compile(tree: nodes.Template) -> Template:
    try:
        return _sandbox.from_string(tree)
    except (TemplateSyntaxError, RecursionError, SyntaxError) as error:  # Python's own limits too
        raise Unusable(str(error)) from error


def render(template: str, fields: Mapping[str, Any], locale: Locale = USUAL_LOCALE) -> str:
    if _is_plain(template):
        return template
    if not (text := _filled(_compiled(template), {**fields, LOCALE: locale}).strip()):
        raise Unusable(notice("reply_empty", "The reply came out empty."))
    return text


def _filled(compiled: Template, fields: Mapping[str, Any]) -> str:
    text = ""
    try:
        with effort.limited():
            for piece in compiled.generate(fields):
                text += piece
                if len(text) > MAX_OUTPUT:
                    raise Unusable(
                        notice(
                            "reply_long", "The reply is longer than %(n)s characters.", n=MAX_OUTPUT
                        )
                    )
    except Exception as error:  # any filter can fail on a tool's data
        raise Unusable(str(error)) from error
    return text


def paths(node: nodes.Node, roots: tuple[str, ...] = ROOTS) -> Iterator[tuple[str, ...]]:
    steps: list[str] = []
    inner = node
    while True:
        if isinstance(inner, nodes.Getattr):
            steps.append(inner.attr)
        elif isinstance(inner, nodes.Getitem) and isinstance(inner.arg, nodes.Const):
            steps.append(str(inner.arg.value))
        else:
            break
        inner = inner.node
    if isinstance(inner, nodes.Name) and inner.name in roots:
        yield (inner.name, *reversed(steps))
    else:
        for child in inner.iter_child_nodes():
            yield from paths(child, roots)


@lru_cache(maxsize=2048)
def fields_used(template: str) -> frozenset[tuple[str, ...]]:
    """Such as {("tools", "get_order", "status")}."""
    if _is_plain(template) or fault(template):
        return frozenset()
    return frozenset(paths(_sandbox.parse(template)))
