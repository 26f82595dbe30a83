"""The chance that a mean of n coin flips is 1/8 too high, and Hoeffding's bound."""

from lemmacheck import plotting


def compute(study):
    return study.table("sample_mean_tail", "tails")


def draw(table):
    figure, (axes,) = plotting.panels()
    axes.plot(table["n"], table["bound"], color=plotting.BLACK, label="bound")
    plotting.error_bars(axes, table, "n", "rate", label="measured")
    axes.set(xlabel="$n$", ylabel="probability", ylim=(0, 1))
    axes.legend()
    return figure
