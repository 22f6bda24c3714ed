"""`Hi {name}` is a sound reply, but customers get it as it stands."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from guidelines.text import templating

SINGLY_BRACED = re.compile(r"(?<![{｛])[{｛]([\w. -]{1,100})(?:\|[^{}\n]{1,100})?[}｝](?![}｝])")
CUSTOMERS_NAME = ("customer", "first name", "nama", "nama pelanggan", "姓名", "名字", "客户姓名")


class SingleBraces:
    def __init__(self, offered: Callable[[], Iterable[dict[str, Any]]]) -> None:
        """`offered` gives the agent's fields, and is called only if a reply has such braces."""
        self._offered = offered

    def warning(self, template: str) -> str:
        for found in SINGLY_BRACED.finditer(template):
            if code := self._codes.get(_bare(found[1])):
                text = _("Customers will see “%(typed)s” as it is. To fill it in, write %(code)s.")
                return text % {"typed": found[0], "code": code}
        return ""

    @cached_property
    def _codes(self) -> dict[str, str]:
        """Each field, by every ending of its path."""
        codes = dict.fromkeys(map(_bare, ("name", *CUSTOMERS_NAME)), "{{ std.customer.name }}")
        for field in self._offered():
            for path in templating.fields_used(field["code"]):
                for start in range(len(path)):
                    codes.setdefault(_bare("".join(path[start:])), field["code"])
        return codes


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
