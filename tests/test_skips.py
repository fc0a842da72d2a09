"""In CI, a missing package fails a test where it would otherwise skip it."""

import os
import shutil
import subprocess
import sys

from tests.support.commands import ROOT

IN_A_TEST = "import pytest\ndef test_it(): pytest.skip({!r})"
MODULES = {
    "serve/test_mcp.py": "import pytest\npytest.importorskip('no_such_package', reason='no extra')",
    "trainers/test_any.py": "import pytest\npytest.importorskip('no_such_package')",
    "models/test_llama_server.py": IN_A_TEST.format("there is no llama-server"),
    "rollout/test_ray.py": IN_A_TEST.format("namespaces are not allowed, so no Ray is started"),
    "sandbox/test_docker.py": IN_A_TEST.format("no Docker engine"),
}


def test_only_what_the_machine_forbids_is_skipped_in_ci(tmp_path):
    for name, source in MODULES.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(source)
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)

    def summary(ci):
        command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
        variables = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert "1  no Docker engine" in done.stdout
        return done.stdout.splitlines()[-1].partition(" in ")[0]

    assert summary("") == "5 skipped"
    assert summary("true") == "1 failed, 2 skipped, 2 errors"
