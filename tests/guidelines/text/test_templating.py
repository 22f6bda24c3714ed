import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guidelines.text import effort
from guidelines.text.templating import Unusable, fault, render

FIELDS = {
    "std": {"customer": {"name": "{{ 7 * 7 }}", "email": None}},
    "tools": {"order": {"items": ["hat", "scarf"], "total": 85.6, "left": 0}},
}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Hi {{ std.customer.name }}", "Hi {{ 7 * 7 }}"),
        ("{{ tools.order.items }}", "hat, scarf"),
        ("{{ '%.2f' | format(tools.order.total) }}", "85.60"),
        ("{{ tools.order.left }} left", "0 left"),
        ("{{ std.customer.email | default('none') }}", "none"),
        ("{% if tools.order.total < 500 %}Low{% endif %}", "Low"),
    ],
)
def test_fields_are_filled_in_as_text(template, expected):
    assert render(template, FIELDS) == expected


@pytest.mark.parametrize(
    "template",
    [
        "{{ std.customer.email }}",
        "{{ tools.other.id }}",
        "{{ std.__class__ }}",
        "{{ 'x' * 1000000000 }}",
        "{{ '%999999999d' | format(1) }}",
        "{% if tools.order.left %}Some{% endif %}",
    ],
)
def test_a_template_that_cannot_be_filled_in_is_not_used(template):
    with pytest.raises(Unusable):
        render(template, FIELDS)


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("Hi {{ name }}", "“name” is not a field"),
        ("Hi {{ std.customer.name", "line 1"),
        ("{{ std | nonsense }}", "nonsense"),
        ("{{ std.keys() }}", "nothing else"),
        ("{{ 9 ** 9 ** 9 }}", "nothing else"),
        ("{% include 'x' %}", "nothing else"),
        ("{{ 'x' * 999999999 }}", "* works on numbers only"),
        ("{% if tools.a.b %}{{ tools.a.stars * '★' }}{% endif %}", "* works on numbers only"),
        ("{{ std.agent.name }} {{ 1 / 0 }}", "by zero"),
        ("{% for a in '" + "x" * 900 + "' %}ten, again{% endfor %}", "longer than 8000"),
    ],
)
def test_a_fault_is_named(template, cause):
    assert cause in fault(template)


PIECES = [
    "{{",
    "}}",
    "{%",
    "%}",
    "std",
    "tools",
    ".order",
    "|",
    "sum",
    "if",
    "endif",
    " ",
    "[",
    "1",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join))
def test_any_template_renders_or_is_unusable(template):
    try:
        text = render(template, FIELDS)
    except Unusable:
        return
    assert isinstance(text, str)
    assert not fault(template)


ROWS = {"tools": {"list": {"rows": [{"id": n, "name": f"Row {n}"} for n in range(9000)]}}}
JOINS = '"abcdefghij"' + '|join("abcdefghij")' * 9


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ std.agent.name }}{{ JOINS }}", "100,000 characters"),
        ("{% if tools.a.b %}{{ (JOINS)|length }}{% endif %}", "100,000 characters"),
        ("{% autoescape JOINS %}{% endautoescape %}", "100,000 characters"),
        ("{% for a in 'LONG' %}{% for b in 'LONG' %}{% endfor %}{% endfor %}", "takes more than"),
    ],
)
def test_too_much_work_that_needs_no_field_is_a_fault(template, cause):
    assert cause in fault(template.replace("JOINS", JOINS).replace("LONG", "x" * 1000))


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for a in R %}{% for b in R %}{% endfor %}{% endfor %}", "takes more than"),
        ("{% for a in R %}{{ R|sort(attribute='id')|length }}{% endfor %}", "takes more than"),
        ("{% for a in R if a in R|list and a not in R %}{% endfor %}", "takes more than"),
        ("{% for a in R if 0 in R %}{% endfor %}", "takes more than"),
        ("{% filter length %}{% for a in R %}{{ R }}{% endfor %}{% endfilter %}", "more than"),
        ("{{ R|map(attribute='name')|map('join', R.0.name|join('0123456789'))|join }}", "100,000"),
        ("{{ (R ~ R ~ R)|length }}", "more than"),
        ("{{ R|map('list')|sum(start=R)|length }}", "takes more than"),
        ("{{ R|length" + " * 9999999999" * 12 + " }}", "100 digits"),
        ("{{ ('%0999999999d' ~ R.0.name) is odd }}", "numbers only"),
    ],
)
def test_work_on_a_long_result_ends_at_a_limit_that_is_named(template, cause):
    template = re.sub(r"\bR\b", "tools.list.rows", template)

    with pytest.raises(Unusable, match=cause):
        render(template, ROWS)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{% for row in R if row.id == 8999 %}{{ row.name }}{% endfor %}", "Row 8999"),
        ("{{ R|selectattr('id', 'lt', 2)|join(' and ', attribute='name') }}", "Row 0 and Row 1"),
        ("{% for a in R if a.id < 2 %}{% for b in R %}{% endfor %}{{ a.id }}{% endfor %}", "01"),
        ("{% for a in R %}{% if 0 %}{% for b in R %}{% endfor %}{% endif %}{% endfor %}!", "!"),
        ("{% for a in R %}{% for b in ([] if a.id else [1] + R ) %}{% endfor %}{% endfor %}!", "!"),
        ("{{ R|length }} {{ (R|reverse|first).name|upper ~ '!' + '?' }}", "9000 ROW 8999!?"),
    ],
)
def test_one_pass_over_a_long_result_is_within_the_steps(template, expected, monkeypatch):
    monkeypatch.setattr(effort, "MOST_SECONDS", 60)

    assert (
        render(template.replace("R|", "tools.list.rows|").replace(" R ", " tools.list.rows "), ROWS)
        == expected
    )


def test_a_loop_over_every_pair_is_refused_before_it_reads_a_row():
    template = "{% for a in tools.r %}{% for b in tools.r %}{{ b.none }}{% endfor %}{% endfor %}"

    with pytest.raises(Unusable, match="50,000 steps"):
        render(template, {"tools": {"r": [{}] * 300}})
    with pytest.raises(Unusable, match="none"):
        render(template, {"tools": {"r": [{}] * 200}})
