import pytest

from lemmacheck.latex import read_paper


@pytest.fixture
def read(tmp_path):
    """Return the entries of a paper with this body, which starts on line 4."""

    def entries(body, preamble="", **files):
        for name, text in files.items():
            (tmp_path / name.replace("_", ".")).write_text(text)
        path = tmp_path / "paper.tex"
        path.write_text(
            f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
        )
        return read_paper(path).entries

    return entries
