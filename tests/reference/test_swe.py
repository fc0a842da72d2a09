"""Real SWE-bench instances, on the PyPI source archives that the reference data names for them."""

import hashlib
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import gym_agents
from gym_agents.core.hashing import digest
from tests.repos.sample import play_oracle, submit, write_records
from tests.support.sandboxes import skip_without

PEERS = Path(__file__).parents[2] / ".peers" / "swe"


def installed(local):
    """Fetch an instance's archive and packages on the first run. Each instance has a folder of its own."""
    folder = PEERS / digest([local["sdist"], local["deps"]])
    if not (folder / "ready").exists():
        python, name = folder / "venv" / "bin" / "python", local["sdist"].partition("==")[0]
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        pip = [sys.executable, "-m", "pip", "--quiet"]
        subprocess.run([*pip, "--python", python, "install", *local["deps"]], check=True)
        (folder / "source.txt").write_text(f"{local['sdist']} --hash=sha256:{local['sdist_sha256']}\n")
        download = [
            "download",
            "--no-deps",
            "--no-binary",
            name,
            "--dest",
            folder,
            "-r",
            folder / "source.txt",
        ]
        subprocess.run([*pip, *download], check=True)
        (folder / "ready").touch()
    (archive,) = folder.glob("*.tar.gz")
    assert hashlib.sha256(archive.read_bytes()).hexdigest() == local["sdist_sha256"]
    return {"repository": archive, "venv": folder / "venv"}


@pytest.mark.parametrize("line", range(4))
def test_the_gold_patch_scores_one_and_an_empty_patch_nothing(reference_data, tmp_path, line):
    skip_without("bubblewrap")
    record = json.loads((reference_data / "swe" / "instances.jsonl").read_text().splitlines()[line])
    local = record["_local"]
    if local["python"] != "{}.{}".format(*sys.version_info):
        pytest.skip(f"the instance needs Python {local['python']}")
    # Django's command is the one that SWE-v0 derives. pydicom's is too, from its test ids.
    options = {"instances": write_records(tmp_path, record), "split": "all", **installed(local)}
    with closing(gym_agents.make("SWE-v0", **options)) as env:
        assert play_oracle(env)[1] == 1
        assert env.unwrapped.measures()["excused_tests"] <= len(local["p2p_not_seen_passing"])
        _, reward, info = submit(env, {})
    assert (reward, info["measures"]["fail_to_pass"]) == (0, local["f2p_passing_before"])
    assert info["measures"]["pass_to_pass"] == 1
