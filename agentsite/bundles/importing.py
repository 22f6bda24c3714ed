"""Turns a file into changes, and says where in the file a refused change came from."""

from dataclasses import replace
from typing import Any

from django.db import IntegrityError

from agentsite.bundles import bundle, sheet
from agentsite.bundles.parsed import Parsed
from guidelines.errors import Refused
from guidelines.files import Document, FileError, Sheet, read_file
from guidelines.models.history import Draft
from guidelines.notices import notice
from guidelines.pace import giving_way
from guidelines.writes import Change, Written, write
from guidelines.writes.storing import Progress


class Import:
    """A file that has been read but not yet saved."""

    def __init__(self, name: str, file: Document | Sheet, slug: str, draft: Draft | None) -> None:
        self.name, self.draft, self._file = name, draft, file
        self.parsed = self._parse(slug)
        self._parsed_at = self._stamps()

    @property
    def slug(self) -> str:
        return self.parsed.slug

    def save(
        self, *, actor: Any, dry_run: bool = False, progress: Progress | None = None
    ) -> Written:
        try:
            return write(
                self.parsed.agent,
                self._changes,
                actor=actor,
                note=notice("imported", "Imported from %(name)s", name=self.name),
                draft=self.draft,
                dry_run=dry_run,
                progress=progress,
            )
        except Refused as refused:
            raise FileError([(self.parsed.place(p), str(p)) for p in refused.problems]) from None
        except IntegrityError:
            if self.parsed.agent.pk:
                raise
            raise FileError(
                [(self.slug, notice("exists", "One like this exists already."))]
            ) from None

    def _changes(self) -> list[Change]:
        """What the file leaves out comes from the agent, which may have been edited since."""
        if (stamps := self._stamps()) != self._parsed_at:
            self.parsed = replace(self._parse(self.slug), agent=self.parsed.agent)
            self._parsed_at = stamps
        return self.parsed.changes

    def _parse(self, slug: str) -> Parsed:
        if isinstance(self._file, Document):
            return bundle.parse(self._file, slug, self.draft)
        return sheet.parse(self._file, slug, self.draft)

    def _stamps(self) -> tuple[int, int | None]:
        return self.parsed.agent.stamp, self.draft.stamp if self.draft else None


def read_import(name: str, data: bytes, slug: str = "", draft: Draft | None = None) -> Import:
    """`slug` names the agent for a sheet, and replaces the one that a bundle names.

    With `draft`, the file is compared with that draft and saved into it.
    """
    with giving_way():
        return Import(name, read_file(name, data), slug, draft)
