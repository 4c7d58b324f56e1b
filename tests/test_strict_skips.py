import os
import subprocess
import sys

import pytest

IN_A_TEST = "def test(): pytest.skip('{}')"


@pytest.mark.parametrize(
    ("ci", "code", "fails"),
    [
        ("", IN_A_TEST.format("needs a tool"), False),
        ("true", IN_A_TEST.format("no NVIDIA GPU"), False),
        ("true", IN_A_TEST.format("needs a tool"), True),
        ("true", "@pytest.mark.skipif(True, reason='needs a tool')\ndef test(): pass", True),
        ("true", "pytest.importorskip('no_such_module')", True),
    ],
)
def test_ci_fails_on_a_skip_that_it_does_not_expect(tmp_path, pytestconfig, ci, code, fails):
    (tmp_path / "test_it.py").write_text(f"import pytest\n{code}\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.support.strict_skips", tmp_path],
        cwd=pytestconfig.rootpath,
        env={**os.environ, "CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert ("CI does not expect this skip" in done.stdout) == fails, done.stdout
    assert (done.returncode != 0) == fails, done.stdout
