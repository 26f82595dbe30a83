"""Sequences: conditions on `a_i`, which are about every term, and a first term `a_0`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Expr, Formula, Variable, expression, substitute_formula, variable_names
from lemmacheck.language.binding import sequence_names
from lemmacheck.language.document import Definition
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import Token, Unsupported
from lemmacheck.latex.atoms import name_token, token
from lemmacheck.latex.notation import Notation

_TERM = re.compile(r"(\w+?)_(?:([A-Za-z])|(\d{1,6}))(?:_(plus|minus)_(\d{1,6}))?")
_START = re.compile(r", (\w+) , (\d{1,6}) ,")  # an operator's variable and its first value


class _Term(NamedTuple):
    """A name such as `a_t_plus_1`. `letter` is empty in `a_2`, whose `shift` is 2."""

    stem: str
    letter: str
    shift: int


def _term(name: str) -> _Term | None:
    if not (found := _TERM.fullmatch(name)):
        return None
    stem, letter, digits, sign, steps = found.groups("")
    return _Term(stem, letter, int(digits or 0) + int(steps or 0) * (-1 if sign == "minus" else 1))


def _terms(condition: Formula, notation: Notation) -> dict[str, _Term]:
    names = (name for name in variable_names(condition) if name not in notation.glossary.opaque)
    return {name: term for name in names if (term := _term(name))}


def linked(stems: Collection[str], scope: Scope, notation: Notation) -> set[str]:
    """Add the names that share a running index with a sequence, as `a` does in `b_t \\le a_t`."""
    found, groups = set(stems), []
    for condition in scope.conditions if stems else ():
        terms = _terms(condition, notation).values()
        for letter in {term.letter for term in terms} - {"", *scope.variables}:
            groups.append({term.stem for term in terms if term.letter == letter})
    while tied := [group for group in groups if group & found and not group <= found]:
        found.update(*tied)
    return found


class Sequences:
    """The sequences of one display.

    from_zero: those with a term at index 0, which are moved up by one, as the kernel's start at 1.
    doubt: why a counterexample might rest on a guess about that term.
    """

    def __init__(self, conclusion: list[Token], scope: Scope, notation: Notation) -> None:
        self.scope, self.notation = scope, notation
        self.stems = linked(sequence_names(conclusion), scope, notation)
        self.doubt: str | None = None
        text = " ".join(found.text for found in conclusion) if self.stems else ""
        uses = re.findall(r"(\w+) \[ (\w+)(?: - (\d{1,6}))?( \])?", text)
        indices = {index for _, index, _, _ in uses}
        starts = {(name, int(first)) for name, first in _START.findall(text) if name in indices}
        self.counts_from_zero = {first for _, first in starts} == {0}
        self.from_zero = {stem for stem in self.stems if f"{stem}_0" in scope.variables} | {
            stem
            for stem, index, back, ends in uses
            if ends and (index == "0" or (index, int(back or 0)) in starts)
        }
        if self.counts_from_zero:
            # A condition that ties `a_t` to `b_t` holds at 0 too, so both have a term there.
            tied = linked(self.from_zero, scope, notation)
            terms = filter(None, map(_term, scope.variables))
            self.from_zero |= {
                term.stem for term in terms if term.stem in tied and term.letter and term.shift <= 0
            }
        defined = (found.body for found in scope.definitions.values() if isinstance(found, Definition))
        if self.from_zero and (scope.sequences or any(map(forms.sequence_names, defined))):
            self.doubt = (
                f"`{min(self.from_zero)}_0` is used, but with `name[i]` in a comment, sequences start at 1."
            )
            self.from_zero = set()
        for stem in sorted(self.from_zero):
            notation.notes[f"`{stem}` starts at `{stem}_0`, so `{stem}_k` is shown as `{stem}[k + 1]`"] = None
        self.conclusion = _moved_up(conclusion, self.from_zero) if self.from_zero else conclusion

    def conditioned(self) -> Scope:
        """The scope, with its conditions on `a_i` made conditions on a sequence."""
        scope = self.scope
        if not self.stems:
            return scope
        terms = {
            name: term
            for name in scope.variables
            if name not in self.notation.glossary.opaque and (term := _term(name)) and term.stem in self.stems
        }
        indices = {span.name for span in self.notation.spans}
        for name, (stem, letter, _) in terms.items():
            if name in scope.integers or (letter in indices and letter in scope.variables):
                raise Unsupported(
                    f"To say this of every `{name}`, write `{stem}[{letter or 'i'}]` in the comment.", 0
                )
        return replace(
            scope,
            variables={name: None for name in scope.variables if name not in terms},
            conditions=tuple(self._on_terms(condition, terms) for condition in scope.conditions),
            sequences=scope.sequences | {term.stem for term in terms.values()},
        )

    def _on_terms(self, condition: Formula, known: Mapping[str, _Term]) -> Formula:
        names = variable_names(condition)
        terms = {name: known[name] for name in names if name in known}
        running = {term.letter for term in terms.values()} - {"", *self.scope.variables}
        for letter in running:
            self.notation.refuse_hidden_use([name_token(name) for name in names if name not in terms], letter)
        moved = [term for term in terms.values() if term.stem in self.from_zero and term.letter in running]
        if moved and not self.counts_from_zero and all(term.shift >= 0 for term in moved):
            self.doubt = f"Conditions on `{moved[0].stem}_{moved[0].letter}` may also be meant at index 0."
        all_later = all(term.shift > 0 for term in terms.values() if term.letter in running)
        # The kernel's running index starts at 1, so it stands for one more than an index that starts at 0.
        lag = self.counts_from_zero and (bool(moved) or all_later)
        elements = {}
        for name, (stem, letter, shift) in terms.items():
            shift += (stem in self.from_zero) - (lag and letter in running)
            base = forms.every(letter) if letter in running else Variable(letter) if letter else None
            elements[name] = forms.element(stem, _shifted(base, shift))
        return substitute_formula(condition, elements)


def _shifted(base: Expr | None, shift: int) -> Expr:
    if base is None:
        return expression(shift)
    return base + shift if shift > 0 else base - -shift if shift else base


def _moved_up(tokens: list[Token], stems: Collection[str]) -> list[Token]:
    """Add 1 to each index of these sequences."""
    moved: list[Token] = []
    owners = []
    for found in tokens:
        if found.kind == "[":
            owners.append(moved[-1].text)
        elif found.kind == "]" and owners.pop() in stems:
            before, last = moved[-2].kind, moved[-1].text
            if before in ("[", "+") and last.isdecimal() and len(last) < 9:
                moved[-1] = token("number", str(int(last) + 1))
            elif (before, last) == ("-", "1") and moved[-3].kind == "name":
                del moved[-2:]
            else:
                moved += [token("+"), token("number", "1")]
        moved.append(found)
    return moved
