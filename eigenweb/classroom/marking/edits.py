"""What a form changed. Each field comes with what it held when its page last heard from us."""

from typing import NamedTuple

from eigenweb import settings
from eigenweb.errors import BadInputError


class Edit(NamedTuple):
    text: str
    # A page whose saves got no answer cannot know which of them arrived, so it names them all.
    # A script names none, and overwrites.
    was: list[str]

    @classmethod
    def of(cls, text: str, was: list[str]) -> "Edit":
        text, *was = (each.replace("\r\n", "\n").strip() for each in (text, *was))
        if len(text) > settings.ANSWER_LENGTH:
            raise BadInputError(f"Shorten the text to {settings.ANSWER_LENGTH:,} characters.")
        return cls(text, was)

    @property
    def is_touched(self) -> bool:
        """Whether it differs from what its page showed."""
        return self.was != [self.text]

    def changes(self, stored: str) -> bool:
        return self.is_touched and self.text != stored

    def is_stale(self, stored: str) -> bool:
        """Whether the stored text is newer than any that its page has seen."""
        return bool(self.was) and stored not in self.was
