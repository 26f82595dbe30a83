"""A study's referee's report: what it says (`Report`), and how it is written down."""

from lemmacheck.report.contents import Report, compile_report
from lemmacheck.report.html import to_html
from lemmacheck.report.markdown import FILE_NAME, stale_lines, to_markdown

__all__ = ["FILE_NAME", "Report", "compile_report", "stale_lines", "to_html", "to_markdown"]
