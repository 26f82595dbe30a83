import contextlib
import csv
import math
import shutil

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import lemmacheck
from lemmacheck.checking.sides import sides_through
from lemmacheck.checking.workers import Workers
from lemmacheck.cli.commands import app

LABEL = "<script>alert(1)</script> =1+1"
FILES = {
    "bounds/a.claims": f"""
f(x) := sqrt(x/2)
Tangent: exp(x) >= 1 + x for x real
    @cites <img src=x>
{LABEL}: f(x) <= x for x >= 0
    @expect refuted
""",
    "simulations/coin.py": f'''"""A coin.\n\n<script>alert(2)</script> is *text*.\n"""
def simulate(run):
    run.compare({LABEL!r}, 0.5, at_most=1, at={{"n": 1}})
    run.record("rows", name="=1+1")
    run.show("rows", {LABEL!r})
''',
    "figures/coin.py": """from lemmacheck import plotting
def compute(study):
    return study.table("coin", "rows")
def draw(table):
    return plotting.panels()[0]
""",
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    for name, text in FILES.items():
        (root / name).parent.mkdir()
        (root / name).write_text(text)
    with contextlib.chdir(root):
        done = CliRunner().invoke(app, ["report", "--jobs", "1", "--html", "a.html"], catch_exceptions=False)
    assert done.exit_code == 0
    return root


def test_labels_stay_text_in_every_format(study):
    for page in (
        (study / "a.html").read_text("utf-8"),
        MarkdownIt().render((study / "paper_checks.md").read_text("utf-8")),
    ):
        assert "&lt;script&gt;alert(1)&lt;/script&gt; =1+1" in page
        assert "<script>alert(1)" not in page and "<img src=x>" not in page
    assert list(csv.reader((study / "figures/coin.csv").read_text().splitlines())) == [["name"], ["'=1+1"]]


def test_the_page_works_offline_in_a_browser(study):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address := (study / "a.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert page.locator("script").count() == 0
        assert page.evaluate("document.fonts.ready.then(all => [...all].map(font => font.status))") == [
            "loaded"
        ]
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]

        labels = page.locator("[data-verdict]:visible bdi")
        assert labels.all_inner_texts() == [LABEL, "Tangent"]
        page.get_by_text("Statement: certified counterexample").click()
        top, bottom = (part.bounding_box() for part in page.locator("#findings msqrt mfrac > *").all())
        assert top["y"] + top["height"] < bottom["y"]
        assert page.locator("#experiments em", has_text="text").is_visible()

        page.get_by_label("1 proved").check()
        assert labels.all_inner_texts() == ["Tangent"] and page.locator("#findings").is_hidden()
        page.get_by_text("Proof and statement").click()
        assert "exp(x)" in page.locator(".steps").inner_text()
        page.get_by_label("everything").check()
        assert "<img src=x>" in page.locator("#assumed:visible").inner_text()


def test_the_plot_follows_both_sides_through_the_counterexample_inside_the_conditions():
    result = lemmacheck.check("0 <= exp(x) <= 1 + 2*x for 0 <= x <= 2")
    with Workers() as workers:
        sides = sides_through(result, workers)
    assert sides.difference[sides.witness] > 0 > min(filter(math.isfinite, sides.difference))
    for x, left, right in zip(sides.places, sides.left, sides.right, strict=True):
        if 1e-9 < x < 2 - 1e-9:
            assert (left, right) == pytest.approx((math.exp(x), 1 + 2 * x))
        elif not -1e-9 < x < 2 + 1e-9:
            assert math.isnan(left) and math.isnan(right)


@pytest.mark.parametrize("options", [["--html", "paper.tex"], ["--check", "--html", "a.html"]])
def test_html_is_refused_where_it_would_overwrite_a_source_or_be_ignored(options):
    with pytest.raises(lemmacheck.LemmacheckError, match="--html"):
        CliRunner().invoke(app, ["report", *options], catch_exceptions=False)
