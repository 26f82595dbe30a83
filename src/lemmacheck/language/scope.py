"""The assumptions and definitions in force at a place, and the claims that are made under them."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from lemmacheck.errors import Location
from lemmacheck.kernel.functions import CONSTANTS
from lemmacheck.kernel.tree import Expr, Formula, Statement, conjuncts, variable_names
from lemmacheck.language.binding import sequence_names
from lemmacheck.language.conditions import bare_names, cut_conditions
from lemmacheck.language.document import Claim, Definition
from lemmacheck.language.forms import FormParser, refuse_misplaced
from lemmacheck.language.grammar import Parser
from lemmacheck.language.printing import Printer
from lemmacheck.language.shorthand import Expansion
from lemmacheck.language.tokens import GREEK_NAMES, Fault, Token, split
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS, as_product, suggestion


@dataclass(frozen=True)
class Scope:
    """Never changed in place, so leaving a section is going back to the scope from before it.

    A definition that could not be read stays as a fault, so that its name cannot pass for a variable.
    `broken` says why no claim can be read: without a lost assumption, a true claim might be refuted.
    """

    definitions: dict[str, Definition | Fault] = field(default_factory=dict)
    variables: dict[str, None] = field(default_factory=dict)
    integers: frozenset[str] = frozenset()
    conditions: tuple[Formula, ...] = ()
    mentioned: frozenset[str] = frozenset()  # by a relation, as opposed to a declaration
    broken: str | None = None
    sequences: frozenset[str] = frozenset()

    def assuming(self, tokens: list[Token], position: int) -> "Scope":
        """Add a list of conditions. `position` is that of the word before it."""
        listed = cut_conditions(tokens, position)
        for token, _ in listed.typed:
            if token.text in self.definitions or token.text in RESERVED_FUNCTIONS:
                what = "defined with `:=`" if token.text in self.definitions else "a function"
                raise Fault(f"`{token.text}` is {what}. Give the variable another name.", token.position)
        indices = listed.indices() - {*self.variables, *self.definitions}
        declared = (name for name in listed.names() if name not in self.definitions and name not in indices)
        variables = self.variables | dict.fromkeys(declared)
        sequences = self.sequences | {token.text for token in listed.sequences} | sequence_names(tokens)
        parsers = [
            FormParser(part, variables, self.definitions, sequences, indices) for part in listed.formulas
        ]
        return replace(
            self,
            variables=variables,
            integers=self.integers | {token.text for token, kind in listed.typed if kind == "integer"},
            conditions=self.conditions + tuple(parser.whole_condition() for parser in parsers),
            sequences=sequences,
            mentioned=self.mentioned.union(*(parser.mentioned for parser in parsers)),
        )

    def defining(self, name: str, definition: Definition | Fault) -> "Scope":
        return replace(self, definitions=self.definitions | {name: definition})

    def definition(self, tokens: list[Token], location: Location) -> Definition:
        """Read `name := body` or `name(parameters) := body`."""
        head, *bodies = split(tokens, ":=")
        name, parameters = _signature(head, tokens[0].position)
        if len(bodies) != 1 or not bodies[0]:
            raise Fault("A definition has one `:=`, with an expression after it.", tokens[-1].position)
        if name in self.variables:
            raise Fault(
                f"`{name}` is an assumed variable here. Give the definition another name.", head[0].position
            )
        for token in bodies[0]:
            if token.kind == "name" and token.text == name and name not in parameters:
                raise Fault(f"`{name}` cannot be defined through itself. Use another name.", token.position)
            if token.kind == "for":
                raise Fault("A definition has no `for`. Use `assume`, or the claims' own.", token.position)
        parser = FormParser(
            bodies[0], {*self.variables, *parameters}, self.definitions, sequence_names(tokens)
        )
        body = parser.whole_expression()
        for other, position in parser.used.items():
            for shared in (free for free in self._free_names(other) if free in parameters):
                raise Fault(
                    f"`{other}` has its own free `{shared}`, which this parameter would not replace. "
                    f"Make `{shared}` a parameter of `{other}` too, or rename the parameter.",
                    position,
                )
        return Definition(name, parameters, Expansion(head[0].position).expression(body), location)

    def expression(self, tokens: list[Token]) -> Expr:
        parser = FormParser(tokens, self.variables, self.definitions, self.sequences)
        expansion = Expansion(tokens[0].position)
        expr = expansion.expression(parser.whole_expression())
        self._require_declared(parser, expansion)
        return expr

    def claim(self, tokens: list[Token], label: str, location: Location) -> Claim:
        """Read `statement` or `statement for conditions`."""
        if self.broken:
            raise Fault(self.broken, tokens[0].position)
        cut = next((index for index, token in enumerate(tokens) if token.kind == "for"), len(tokens))
        if cut == 0:
            raise Fault("The statement comes before `for`, as in `x^2 >= 0 for x real`.", tokens[0].position)
        scope = self.assuming(tokens[cut + 1 :], tokens[cut].position) if tokens[cut:] else self
        parser = FormParser(tokens[:cut], scope.variables, scope.definitions, scope.sequences)
        conclusion = parser.whole_formula()
        expansion = Expansion(tokens[0].position)
        expanded = expansion.formula(conclusion)
        scope.refuse_lost_products(tokens[cut:], {*self.variables, *expansion.variables})
        conditions = tuple(map(expansion.formula, scope.conditions))
        scope._require_declared(parser, expansion)
        statement = Statement(tuple(scope.variables), scope.integers, conditions, expanded)
        refuse_misplaced(statement, scope.sequences, tokens[0].position)
        printer = Printer(scope.variables)
        written = replace(statement, conditions=scope.conditions, conclusion=conclusion)
        links = tuple(map(printer.text, conjuncts(conclusion)))
        reading = printer.statement(written, scope.mentioned)
        return Claim(label, location, (), statement, reading, links, written=written)

    def names_in(self, tokens: list[Token]) -> list[str]:
        """Return the variables that these tokens need, declared or not, in order of appearance."""
        names = [token.text for token in bare_names(tokens) if token.text not in self.definitions]
        for token in tokens:
            if token.kind == "name" and token.text in self.definitions:
                names += self._free_names(token.text)
        return list(dict.fromkeys(names))

    def _free_names(self, name: str) -> list[str]:
        definition = self.definitions[name]
        if isinstance(definition, Fault):
            return []
        return [free for free in variable_names(definition.body) if free not in definition.parameters]

    def refuse_lost_products(self, tokens: list[Token], meant: set[str]) -> None:
        """In `for n > 0, x > 0, nx < 1`, a new variable `nx` would silently weaken the conditions."""
        for token in tokens:
            name = token.text
            if name in self.mentioned and len(name) > 1 and name not in meant and name not in GREEK_NAMES:
                declared = any(
                    first.text == name and second.kind in ("real", "integer")
                    for first, second in pairwise(tokens)
                )
                if not declared and (factors := as_product(name, self.variables)):
                    raise Fault(
                        f"The statement does not use `{name}`: did you mean {'*'.join(factors)}? "
                        f"If it is a variable of its own, add `{name} real`.",
                        token.position,
                    )

    def _require_declared(self, parser: Parser, expansion: Expansion) -> None:
        for name in expansion.variables:
            if name in self.variables:
                continue
            position = parser.mentioned.get(name, expansion.position)
            known = {*self.variables, *self.definitions, *CONSTANTS}
            mend = f"Add a condition such as `{name} > 0` or `{name} real`."
            if name in parser.mentioned and name not in self.definitions:
                if factors := as_product(name, known):
                    raise Fault(f"`{name}` has no range: did you mean {'*'.join(factors)}? {mend}", position)
                hint = suggestion(name, known - CONSTANTS)
                raise Fault(f"`{name}` has no range.{hint} {mend}", position)
            user = next((used for used in parser.used if name in self._free_names(used)), None)
            where = f"`{user}`" if user else "a definition in the conditions"
            if name in self.definitions:
                mend = f"Define `{name}` first."
            raise Fault(
                f"`{name}`, which {where} uses, has no range. {mend}", parser.used.get(user or "", position)
            )


def _signature(head: list[Token], position: int) -> tuple[str, tuple[str, ...]]:
    names = [token.text for token in head if token.kind == "name"]
    shape = ["name", "(", *["name", ","] * (len(names) - 2), "name", ")"] if names[1:] else ["name"]
    if [token.kind for token in head] != shape:
        raise Fault("A definition starts with `name :=` or `name(x, y) :=`.", position)
    for name in names:
        if name in RESERVED_FUNCTIONS:
            raise Fault(f"`{name}` is a built-in function. Choose another name.", position)
    if len(set(names)) < len(names):
        raise Fault("A definition and each of its parameters need different names.", position)
    return names[0], tuple(names[1:])
