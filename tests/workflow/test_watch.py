import signal
import subprocess
import sys
import threading
from pathlib import Path


def test_each_save_is_checked_until_ctrl_c():
    Path("paper").mkdir()
    Path("constants.claims").write_text("c := 1\n")
    Path("paper/a.claims").write_text('import "../constants.claims"\nSteady: 1 < 2\nStep: c < 2\n')
    line = [sys.executable, "-m", "lemmacheck", "check", "--watch", "--jobs", "1", "paper"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        (deadline := threading.Timer(120, process.kill)).start()

        def next_round():
            lines = []
            while "Watching" not in (line := process.stdout.readline()):
                assert line, lines
                lines.append(line)
            return "".join(lines)

        def save(name, text):
            Path("draft").write_text(text)
            Path("draft").replace(name)

        try:
            assert "2 claims: 2 proved" in next_round()
            save("constants.claims", "c := 30\n")
            output = next_round()
            assert "a.claims:3: refuted: Step" in output and "Steady" not in output
            save("paper/b.claims", "New: 1 <\n")
            assert "error: New" in next_round()
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        finally:
            deadline.cancel()
            process.kill()
