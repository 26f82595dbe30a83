"""The grammar of the forms beyond scalars, and where each may stand.

condition = formula | name "->" end | name ["[" name "]"] "~" law
link      = comparison sum | ("<~" | ">~") ["[" name {"," name} "]"] sum
atom      = ... | name "[" sum "]" | binder "(" sum "," name {"," end} ")" | "P" "(" formula ")"
end       = ["+" | "-"] "oo" | sum
"""

from collections.abc import Collection, Mapping

from lemmacheck.kernel import forms
from lemmacheck.kernel.tree import (
    BINDERS,
    Call,
    Expr,
    Formula,
    Probability,
    Relation,
    Statement,
    Variable,
    call,
    variable_names,
    walk,
)
from lemmacheck.language.binding import bound_name, is_indexed
from lemmacheck.language.document import Definition
from lemmacheck.language.grammar import Parser
from lemmacheck.language.tokens import Fault, Token
from lemmacheck.language.vocabulary import RESERVED_FUNCTIONS, suggestion

_EXAMPLES = {"limit": "limit(sin(x)/x, x, 0)", "diff": "diff(x^2, x)"}


class FormParser(Parser):
    """`indices` are the names that stand for every index in a condition."""

    def __init__(
        self,
        tokens: list[Token],
        variables: Collection[str],
        definitions: Mapping[str, Definition | Fault],
        sequences: Collection[str] = (),
        indices: Collection[str] = (),
    ) -> None:
        super().__init__(tokens, variables, definitions)
        self.sequences, self.indices = sequences, indices

    def whole_condition(self) -> Formula:
        if not any(token.kind in ("->", "~") for token in self.tokens):
            return self.whole_formula()
        subject = self._expression()
        if isinstance(subject, Variable) and self.accept("->"):
            condition = Relation(subject, "->", self._end())
        elif _can_be_random(subject) and self.accept("~"):
            condition = Relation(subject, "~", self._law())
        else:
            raise self.unexpected("one variable")
        self.finish()
        return condition

    def _law(self) -> Expr:
        if self.next.text not in forms.LAWS:
            hint = suggestion(self.next.text, forms.LAWS) or f" The choices are {', '.join(forms.LAWS)}."
            raise Fault(f"A distribution comes after `~`.{hint}", self.next.position)
        token = self.take()
        count = forms.LAWS[token.text]
        return Call(token.text, self._arguments(token, count) if count else ())

    def _end(self) -> Expr:
        signed = self.next.kind in ("+", "-")
        if self.peek(signed).kind != "oo":
            return self._expression()
        negative = signed and self.take().kind == "-"
        self.take()
        return -forms.INFINITY if negative else forms.INFINITY

    def _link(self, left: Expr) -> tuple[Relation, Expr]:
        if self.next.kind not in ("<~", ">~"):
            return super()._link(left)
        sign = self.take()
        free = self._arguments(sign, None) if self.next.kind == "[" and not self.next.gap else ()
        if not all(isinstance(part, Variable) for part in free):
            raise Fault("The brackets list the variables that the constant may depend on.", sign.position)
        right = self._expression()
        if sign.kind == "<~":
            return left <= call("multiple", right, *free), right
        return call("multiple", left, *free) >= right, right

    def _name(self, token: Token) -> Expr:
        name, indexed = token.text, is_indexed(token, self.next)
        if name in self.indices and not indexed:
            return forms.every(name)
        is_taken = name in self.variables or name in self.definitions or name in self.sequences
        if not is_taken and (self.next.kind == "(" or (indexed and name in ("P", *forms.MOMENTS))):
            if name in BINDERS:
                return self._binder(token)
            if name in forms.ORDERS or name in forms.MOMENTS:
                return Call(name, self._arguments(token, 1))
            if name == "P":
                opener, outer = self.take(), self.in_bars
                self.in_bars = False
                event = self._as_formula(self._formula())
                self.in_bars = outer
                self.close(opener)
                return Probability(event)
        if not indexed:
            return super()._name(token)
        if name not in self.sequences:
            message = f"The sequence `{name}` has no range. Add `{name}[i] real` or `{name}[i] > 0`"
            raise Fault(f"{message}, or write `{name}*(...)` for a product.", token.position)
        return forms.element(name, *self._arguments(token, 1))

    def _binder(self, token: Token) -> Expr:
        function, name = token.text, bound_name(self.tokens, self.index)
        example = _EXAMPLES.get(function, f"{function}(x^2, x, 1, n)")
        misuse = Fault(f"`{function}` is written as in `{example}`.", token.position)
        if name is None or name in RESERVED_FUNCTIONS:
            raise misuse
        opener, outer = self.take(), (self.variables, self.indices, self.mentioned, self.in_bars)
        self.variables, self.indices = {*self.variables, name}, set(self.indices) - {name}
        self.mentioned, self.in_bars = {}, False
        arguments = [self._expression(), Variable(name)]
        if not self.accept(","):
            raise self.unexpected("an operator or a comma")
        self.take()
        inside = {key: place for key, place in self.mentioned.items() if key != name or function == "diff"}
        self.variables, self.indices, self.mentioned = outer[0], outer[1], inside | outer[2]
        while self.accept(","):
            arguments.append(self._expression() if function == "diff" else self._end())
        self.in_bars = outer[3]
        self.close(opener)
        if function == "diff" and len(arguments) == 2:
            arguments.append(Variable(name))
        if len(arguments) != forms.ARITY[function]:
            raise misuse
        return Call(function, tuple(arguments))


def _can_be_random(subject: Expr) -> bool:
    if isinstance(subject, Call) and forms.sequence_of(subject):
        return forms.index_name(subject.arguments[0]) is not None
    return isinstance(subject, Variable)


def refuse_misplaced(statement: Statement, sequences: Collection[str], position: int) -> None:
    """Refuse forms that have no meaning where they stand."""
    if not forms.is_scalar(statement):
        for message in (*_asymptotic_faults(statement), *_sequence_faults(statement, sequences)):
            raise Fault(message, position)
        for message in _random_faults(statement):
            raise Fault(message, position)


def _asymptotic_faults(statement: Statement) -> list[str]:
    faults = []
    moving = [part for part in statement.conditions if isinstance(part, Relation) and part.comparison == "->"]
    if any(forms.calls(part, "multiple", *forms.ORDERS) for part in statement.conditions):
        faults.append("`<~` and `O(...)` belong in the statement, and not in a condition.")
    if forms.calls(statement.conclusion, *forms.ORDERS) and not moving:
        faults.append("Asymptotic notation needs a condition such as `n -> oo` or `x -> 0`.")
    if len(moving) > 1:
        faults.append(
            "Only one variable can tend to a limit. For a bound that is uniform in several, use `<~`."
        )
    for link in statement.links:
        nested = [link] if not isinstance(link, Relation) else filter(forms.is_average, walk(link))
        if any(forms.calls(part, "multiple", *forms.ORDERS) for part in nested):
            faults.append("`<~` and `O(...)` cannot stand inside `or`, `not`, `implies`, `iff`, `P` or `E`.")
    return faults


def _sequence_faults(statement: Statement, sequences: Collection[str]) -> list[str]:
    faults = [
        f"The sequence `{name}` has no range. Add `{name}[i] real` or `{name}[i] > 0`."
        for part in (*statement.conditions, statement.conclusion)
        for name in forms.sequence_names(part)
        if name not in sequences
    ]
    faults += [
        f"`{name}` is both a sequence and a number. Rename one."
        for name in statement.variables
        if name in sequences
    ]
    bound = {binder.arguments[1] for binder in forms.calls(statement.conclusion, *BINDERS)}
    for condition in statement.conditions:
        for name in variable_names(condition):
            if Variable(name) in bound and any(
                isinstance(part, Call) and forms.sequence_of(part) and name in variable_names(part)
                for part in walk(condition)
            ):
                faults.append(f"`{name}` is both a variable and an index. Use another letter for the index.")
    return faults


def _random_faults(statement: Statement) -> list[str]:
    laws = forms.laws(statement)
    given = [part for part in statement.conditions if isinstance(part, Relation) and part.comparison == "~"]
    faults = ["A random variable has one distribution."] * (len(given) > len(laws))
    faults += [
        f"The distribution of `{symbol.removesuffix('[]')}` fixes `{name}`, so `{binder.function}` cannot vary it."
        for part in (*statement.conditions, statement.conclusion)
        for binder in forms.calls(part, *BINDERS)
        for name in variable_names(binder.arguments[1])
        for symbol in map(forms.symbol, walk(binder.arguments[0]))
        if symbol and symbol in laws and name in variable_names(laws[symbol].right)
    ]
    fixed = [part.right if part in given else part for part in (*statement.conditions, statement.conclusion)]
    names = (forms.symbol(node) for part in fixed for node in forms.outside_averages(part))
    return (
        faults
        + [
            f"`{name.removesuffix('[]')}` is random, so it belongs inside `P(...)`, `E(...)` or `Var(...)`."
            for name in names
            if name and (name in laws)
        ]
        + ["A random variable's distribution already says whether it is whole."]
        * bool(laws.keys() & statement.integers)
    )
