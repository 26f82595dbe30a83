"""Conditions on `a_i`, which are about every term once a display shows that `a` is a sequence."""

import re
from collections.abc import Collection
from dataclasses import replace

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import Expr, Variable, expression, substitute_formula
from lemmacheck.language.scope import Scope
from lemmacheck.language.tokens import Unsupported

_SUBSCRIPT = re.compile(r"(?:([A-Za-z])|(\d{1,6}))(?:_(plus|minus)_(\d{1,6}))?")


def with_sequences(scope: Scope, stems: Collection[str], indices: Collection[str]) -> Scope:
    """`indices` are the names that the display binds."""
    terms: dict[str, Expr] = {}
    ranged = set()
    for stem in stems:
        for name in scope.variables:
            found = (
                _SUBSCRIPT.fullmatch(name.removeprefix(f"{stem}_")) if name.startswith(f"{stem}_") else None
            )
            if found is None:
                continue
            letter, digits, sign, shift = found.groups()
            if name in scope.integers or (letter in indices and letter in scope.variables):
                raise Unsupported(
                    f"To say this of every `{name}`, write `{stem}[{letter or 'i'}]` in the comment.", 0
                )
            index = (
                expression(int(digits))
                if digits
                else Variable(letter)
                if letter in scope.variables
                else forms.every(letter)
            )
            if sign:
                index = index + int(shift) if sign == "plus" else index - int(shift)
            terms[name] = forms.element(stem, index)
            ranged.add(stem)
    return replace(
        scope,
        variables={name: None for name in scope.variables if name not in terms},
        conditions=tuple(substitute_formula(condition, terms) for condition in scope.conditions),
        sequences=scope.sequences | ranged,
    )
