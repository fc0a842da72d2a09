"""Real SWE-bench instances, on the PyPI source archives that the reference data names for them."""

import hashlib
import json
import subprocess
import sys
import venv
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest

import gym_agents
from gym_agents.core.hashing import digest
from tests.repos.sample import play_oracle, submit, write_records
from tests.support.sandboxes import skip_without

pytestmark = pytest.mark.long

PEERS = Path(__file__).parents[2] / ".peers" / "swe"


def pip(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True
    )


def build_flags():
    """pip prepares a source archive even to download it, and is slower in an isolated environment."""
    found = [each.version for each in metadata.distributions(name="setuptools")]
    return ["--no-build-isolation"] if found and int(found[0].partition(".")[0]) > 70 else []


def installed(local):
    """Fetch an instance's archive and packages on the first run. No two instances share a folder."""
    folder = PEERS / digest([local["sdist"], local["deps"]])
    if not (folder / "ready").exists():
        venv.create(folder / "venv", symlinks=True, clear=True)
        pip("--python", folder / "venv" / "bin" / "python", "install", "--no-compile", *local["deps"])
        (folder / "source.txt").write_text(f"{local['sdist']} --hash=sha256:{local['sdist_sha256']}\n")
        source = ["--no-binary", local["sdist"].partition("==")[0], "-r", folder / "source.txt"]
        pip("download", "--no-deps", *build_flags(), *source, "--dest", folder)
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
