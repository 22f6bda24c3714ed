import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from guidelines.errors import Path, Problem, Refused, explain
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.text.unquoted import Unquoted

MAX_KEY = 200
MAX_TEXT = 4000
REPLY_SUFFIX = "-reply"
MAX_JSON_DEPTH = 30
MAX_JSON_BYTES = 100_000
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def as_text(value: Any) -> Any:
    """YAML reads `true` and `12` as a boolean and a number, where staff meant the words."""
    if not isinstance(value, str):
        return json.dumps(value) if isinstance(value, bool | int | float) else value
    if UNSTORABLE.search(value):
        raise ValueError(
            notice(
                "broken_text",
                "The text contains a NUL or broken character, which cannot be stored.",
            )
        )
    return value.replace("\r\n", "\n").strip()


def one_line(value: str) -> str:
    if re.search(r"[\x00-\x1f\x7f]", value):
        raise ValueError(notice("one_line", "This must be a single line."))
    return value


def storable(value: Any, depth: int = 0) -> Any:
    """Return plain JSON, refusing any that one of the databases would reject or alter."""
    if depth > MAX_JSON_DEPTH:
        raise ValueError(
            notice("too_deep", "This is nested more than %(n)s levels deep.", n=MAX_JSON_DEPTH)
        )
    if value is None or type(value) is int:  # most of a large result
        return value
    if isinstance(value, dict):
        for name in value:
            as_text(name)
        return {name: storable(inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, list):
        return [storable(inner, depth + 1) for inner in paced(value)]
    if isinstance(value, Unquoted):
        return value.value
    if isinstance(value, str):
        as_text(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError(notice("not_finite", "%(n)s is not a number that can be stored.", n=value))
    elif not isinstance(value, int | float):
        raise ValueError(
            notice("not_json", "Only text, numbers, lists and named fields can be stored.")
        )
    return value


def small_json(value: Any) -> Any:
    text = json.dumps(storable(value), ensure_ascii=False)
    if len(text.encode()) > MAX_JSON_BYTES:
        raise ValueError(
            notice(
                "too_large",
                "This is larger than the limit of %(n)s bytes.",
                n=f"{MAX_JSON_BYTES:,}",
            )
        )
    return json.loads(text)


def tidy(values: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


_text = BeforeValidator(as_text)
_line = AfterValidator(one_line)
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT), _text]
RequiredText = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT), _text]
Line = Annotated[str, StringConstraints(max_length=MAX_KEY), _text, _line]
Key = Annotated[str, StringConstraints(min_length=1, max_length=MAX_KEY), _text, _line]
Texts = Annotated[list[Text], Field(max_length=500), AfterValidator(tidy)]
Keys = Annotated[list[Key], Field(max_length=100), AfterValidator(tidy)]
Json = Annotated[Any, AfterValidator(small_json)]
JsonObject = Annotated[dict[str, Any], AfterValidator(small_json)]


class Ref(NamedTuple):
    section: str
    key: str


def digest(*parts: object) -> int:
    """A stable 63-bit hash, which fits SQL and Milvus integer columns."""
    data = json.dumps(parts, sort_keys=True).encode()
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def own_reply_key(owner: str) -> str:
    """The key of the canned response that is typed on its owner's form."""
    if len(owner + REPLY_SUFFIX) > MAX_KEY:
        return f"{owner[:150]}-{digest(owner):x}{REPLY_SUFFIX}"
    return owner + REPLY_SUFFIX


@dataclass(frozen=True)
class Wording:
    """The texts by which a search recognises an item."""

    conditions: tuple[str, ...]
    examples: tuple[str, ...] = ()
    counter_examples: tuple[str, ...] = ()
    scope: str = ""  # what a search can be narrowed to, such as a domain
    searchable: bool = True

    @property
    def texts(self) -> tuple[str, ...]:
        return self.conditions + self.examples + self.counter_examples

    @cached_property
    def fingerprint(self) -> int:
        return digest(self.conditions, self.examples, self.counter_examples, self.scope)


class Part(BaseModel):
    """A value with a fixed set of fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict) or None not in data.values():
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class Spec(Part):
    """One item of a bundle section."""

    section: ClassVar[str]
    key_field: ClassVar[str] = "key"
    # Fields that hold a key or a list of keys, and the section that those keys belong to.
    links: ClassVar[Mapping[str, str]] = {}

    @classmethod
    def parse(cls, data: Any) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            key = data.get(cls.key_field) if isinstance(data, dict) else ""
            name = key[:MAX_KEY] if isinstance(key, str) else ""
            raise Refused(explain(error, cls.section, name)) from None

    @classmethod
    def from_stored(cls, data: Mapping[str, Any]) -> Self:
        """Skip validation, so that what was once saved still opens if a limit tightens."""
        return cast(Self, cls.model_construct(**data))

    @property
    def ref(self) -> Ref:
        return Ref(self.section, getattr(self, self.key_field))

    def dump(self, *, brief: bool = False) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=brief)

    def edited(self, **fields: Any) -> Self:
        return self.parse(self.dump() | fields)

    def problems(self) -> Iterator[Problem]:
        """Faults that can be seen without looking at other items."""
        return iter(())

    def references(self) -> Iterator[tuple[Path, Ref]]:
        for field, section in self.links.items():
            value = getattr(self, field)
            for key in value if isinstance(value, list) else filter(None, [value]):
                yield (field,), Ref(section, key)

    def without(self, gone: Ref) -> Self | None:
        """What becomes of this item when one that it refers to is deleted; None deletes it."""
        kept = {}
        for field, section in self.links.items():
            value = getattr(self, field)
            if section == gone.section and isinstance(value, list):
                kept[field] = [key for key in value if key != gone.key]
            elif Ref(section, value) == gone:
                return None
        return self.model_copy(update=kept)

    def own_replies(self) -> list[str]:
        """The canned responses that are deleted with this item, unless another uses them."""
        return []

    def wording(self) -> Wording | None:
        return None
