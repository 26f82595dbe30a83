import json

import pytest

PAPER = """\
Tangent: exp(x) >= 1 + x for x real
Slip: x^2 <= x for 0 <= x <= 2
Typo: nx >= 0 for n > 0, x > 0
"""


def verdicts(done):
    return [result["verdict"] for result in json.loads(done.stdout)["results"]]


def test_json_has_one_result_for_each_claim_in_source_order(command, tmp_path):
    (tmp_path / "my paper.claims").write_text(PAPER)
    done = command("check", "my paper.claims", "absent.claims", "--json", "--seconds", "30")
    assert verdicts(done) == ["proved", "refuted", "error", "error"]
    slip = json.loads(done.stdout)["results"][1]
    assert (slip["label"], slip["file"], slip["line"]) == ("Slip", "my paper.claims", 2)
    assert slip["reading"] == "x^2 <= x for 0 <= x <= 2"
    assert set(slip["witness"]) == {"x"}
    assert done.returncode == 2


def test_a_folder_gives_its_files_and_messages_start_with_file_and_line(command, tmp_path):
    for name in ("part/one.claims", ".hidden/two.claims", "part/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(PAPER)
    lines = command("check", ".", "part/one.claims", "--seconds", "30").stdout.splitlines()
    assert "part/one.claims:2: refuted: Slip" in lines
    assert lines[-1] == "3 claims: 1 proved, 1 refuted, 1 error"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("A: 1 < 2", 0),
        ("A: 2 < 1", 1),
        ("A: 2 < 1\n  @expect refuted", 0),
        ("A: 1 < 2\n  @expect refuted", 1),
        ("# nothing", 2),
        # True by Fermat's last theorem.
        ("A: a^n + b^n != c^n for a integer, b integer, c integer, n integer, a > 0, b > 0, c > 0, n > 2", 3),
    ],
)
def test_exit_status(command, tmp_path, text, status):
    (tmp_path / "a.claims").write_text(text)
    assert command("check", "a.claims", "--seconds", "0.5" if status == 3 else "30").returncode == status


def test_a_bad_option_prints_plainly(command):
    done = command("check", "-c", "1 < 2", "--seconds", "-1")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("`seconds` must be")


def test_no_cache_neither_reads_nor_writes(command, tmp_path):
    def cached(*options):
        return json.loads(command("check", "-c", "1 < 2", "--json", *options).stdout)["results"][0]["cached"]

    assert not cached("--no-cache")
    assert not (tmp_path / ".cache").exists()
    assert [cached(), cached(), cached("--no-cache")] == [False, True, False]


def test_explain_prints_steps(command):
    plain, explained = (command("check", "-c", "log(x) < x for x > 0", *more) for more in ([], ["--explain"]))
    assert len(plain.stdout.splitlines()) == 1
    assert len(explained.stdout.splitlines()) > 2
    assert "evidence: replayed certificate" in explained.stdout


@pytest.fixture
def certificate(command, tmp_path):
    claim = "Chain: 0 <= 1 + x <= exp(x) for x >= -1"
    assert command("check", "-c", claim, "--certificates", "out", "--seconds", "30").returncode == 0
    (path,) = (tmp_path / "out").iterdir()
    return path


def test_replay_imports_neither_the_search_nor_sympy(command, certificate, monkeypatch):
    monkeypatch.setenv("LEMMACHECK_DEBUG", "1")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = command("replay", "out")
    assert done.returncode == 0
    assert "0 <= 1 + x <= exp(x) for x >= -1" in done.stdout
    assert "lemmacheck.kernel.replay" in done.stderr
    assert "lemmacheck.search" not in done.stderr
    assert "sympy" not in done.stderr


def test_replay_rejects_a_certificate_for_another_statement(command, certificate):
    content = json.loads(certificate.read_text())
    content["statement"]["conditions"] = []
    content["label"] = "\x1b[2J[red]"
    certificate.write_text(json.dumps(content))
    done = command("replay", "out")
    assert done.returncode == 1
    assert "rejected: \\x1b[2J[red]" in done.stdout
    assert "x >= -1" not in done.stdout


@pytest.mark.parametrize("change", [{"version": 99}, {"links": []}, {"statement": None}])
def test_replay_refuses_a_file_that_it_cannot_read(command, certificate, change):
    certificate.write_text(json.dumps(json.loads(certificate.read_text()) | change))
    done = command("replay", "out", "--json")
    assert (verdicts(done), done.returncode) == (["error"], 2)


def test_replay_of_nothing_is_no_success(command):
    assert command("replay", ".").returncode == 2


def test_sharpen_prints_both_sides(command):
    done = command(
        "sharpen", "-c", "1/(1 - x) <= 1 + c*x for 0 <= x <= 1/2, c > 0", "--constant", "c", "--json"
    )
    bracket = json.loads(done.stdout)
    assert (bracket["holds_at"], done.returncode) == ("2", 0)
    assert 2 - 2e-6 <= float(bracket["fails_at"]) < 2
    assert command("sharpen", "-c", "1 < 2").returncode == 2


def test_suggest_adds_a_condition_and_keeps_the_verdict(command):
    done = command("check", "-c", "x^2 <= x for x >= 0", "--suggest", "--json")
    (result,) = json.loads(done.stdout)["results"]
    assert (result["verdict"], result["suggestion"], done.returncode) == ("refuted", "x <= 1", 1)
