"""One record for each function, and the facts that proofs may cite."""

from lemmacheck.kernel.functions import algebraic, distributions, exponential, gamma, trigonometric
from lemmacheck.kernel.functions.record import PARAMETERS, Fact, Function

FUNCTIONS: dict[str, Function] = {
    function.name: function
    for module in (algebraic, exponential, trigonometric, gamma, distributions)
    for function in module.FUNCTIONS
}
FACTS: dict[str, tuple[Function, Fact]] = {
    fact.name: (function, fact) for function in FUNCTIONS.values() for fact in function.facts
}
OPERATORS = frozenset({"add", "mul", "neg", "div", "pow"})
CONSTANTS = frozenset({"pi", "e"})
# The functions that a claim may call by name.
NAMED = frozenset(FUNCTIONS) - OPERATORS - CONSTANTS - set(gamma.DERIVATIVES[2:])

__all__ = ["CONSTANTS", "FACTS", "FUNCTIONS", "NAMED", "OPERATORS", "PARAMETERS", "Fact", "Function"]
