"""Exceptions for unusable input. False or undecided claims are results, never exceptions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    """A place in a user's file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join([self.file, *(str(number) for number in (self.line, self.column) if number)])


class LemmacheckError(ValueError):
    """Input that cannot be used. The message says what to change."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message
