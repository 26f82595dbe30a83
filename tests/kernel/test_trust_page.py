"""docs/trust.md lists the kernel as it is. Run this file to print its table of facts."""

from pathlib import Path

from lemmacheck import kernel
from lemmacheck.kernel.functions import FACTS
from lemmacheck.kernel.proofs import CONNECTIVE_RULES, SIGN_RULES
from lemmacheck.kernel.tree import TRUE
from lemmacheck.language import show

PAGE = Path(__file__).parents[2] / "docs" / "trust.md"


def table_of_facts():
    rows = ["| Fact | Says | If | Why |", "|---|---|---|---|"]
    for title, (_, fact) in FACTS.items():
        condition = "" if fact.condition == TRUE else f"`{show(fact.condition)}`"
        name, reason = (text.replace("*", r"\*") for text in (title, fact.reason))
        rows.append(f"| {name} | `{show(fact.relation)}` | {condition} | {reason} |")
    return "\n".join(rows) + "\n"


def test_the_page_ends_with_every_fact():
    assert PAGE.read_text(encoding="utf-8").endswith(table_of_facts())


def test_the_page_has_a_row_for_each_rule_and_module():
    modules = [path.name for path in Path(kernel.__file__).parent.glob("[a-z]*.py")]
    page = PAGE.read_text(encoding="utf-8")
    assert not [name for name in (*SIGN_RULES, *CONNECTIVE_RULES, *modules) if f"\n| `{name}` |" not in page]


if __name__ == "__main__":
    print(table_of_facts(), end="")
