"""Plug-ins that pip has installed, sound and broken, side by side."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.commands import ROOT, run

SOUND = "from tests.support.envs import Sums as Env"
PACKAGES = {
    "sound": ("Sound-v0 = sound:Env [extra]", SOUND),
    "lacking": ("Lacking-v0 = lacking:Env", "import no_such_library"),
    "garbled": ("Garbled-v0 = garbled:Env", "class Env(:"),
    "quitter": ("Quitter-v0 = quitter:Env", "import sys; print('Bye'); sys.exit(3)"),
    "late": ("Late-v0 = late:Env", "import sys\ndef Env(): sys.exit('no key')"),
    "renamed": ("Renamed-v0 = renamed:Old", SOUND),
    "number": ("Number-v0 = number:Env", "def Env(): return 7"),
    "first": ("Twin-v0 = first:Env", SOUND),
    "second": ("Twin-v0 = second:Env", SOUND),
    "usurper": ("Sokoban-v0 = usurper:Env", SOUND),
    "unversioned": ("maze = unversioned:Env", SOUND),
    "classless": ("Classless-v0 = classless", SOUND),
    "torn": ("Torn-v0 = torn:Env", SOUND),
    "nameless": ("Nameless-v0 = nameless:Env", SOUND),
    "binary": ("Binary-v0 = binary:Env", SOUND),
}
CAUSES = {
    "Lacking-v0": "The plug-in lacking is broken. lacking could not be imported: ModuleNotFoundError",
    "Garbled-v0": "SyntaxError",
    "Quitter-v0": "sys.exit(3)",
    "Late-v0": "sys.exit('no key')",
    "Renamed-v0": "Unknown name 'Old'",
    "Number-v0": "int",
    "Twin-v0 (first)": "second has that id too",
    "Twin-v0 (second)": "first has that id too",
    "maze (unversioned)": "a name and a version",
    "Classless-v0 (classless)": "must be module:Class",
    "(torn)": "entry_points.txt cannot be read",
}
USE = """
import json, sys, gym_agents
from gym_agents.rollout.survey import survey
found = {}
for env in sys.argv[1:]:
    try:
        found[env] = str(survey(env, {}, "train").seats)
    except gym_agents.InputError as error:
        found[env] = str(error)
print(json.dumps([found, type(gym_agents.make("Sokoban-v0")).__name__]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables of a process that sees these packages."""
    folder = tmp_path_factory.mktemp("plugins")
    for name, (entry, source) in PACKAGES.items():
        with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", source)
            for file, text in {
                "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
                "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                "entry_points.txt": f"[gym_agents.envs]\n{entry}\n",
                "RECORD": "",
            }.items():
                wheel.writestr(f"{name}-1.dist-info/{file}", text)
    site = folder / "site"
    install = ["-m", "pip", "install", "--quiet", "--no-index", "--no-compile", "--target", site]
    subprocess.run([sys.executable, *install, *folder.glob("*.whl")], check=True)
    (site / "torn-1.dist-info/entry_points.txt").write_text("[gym_agents.envs]\nTorn-v")
    (site / "nameless-1.dist-info/METADATA").write_bytes(b"\xff")
    (site / "binary-1.dist-info/entry_points.txt").write_bytes(b"[console_scripts]\n\xff")
    return os.environ | {"PYTHONPATH": str(site)}


@pytest.mark.long
def test_list_gives_each_cause_and_the_rest_are_ready(installed):
    listed = {each["id"]: each for each in json.loads(run("list", "--json", env=installed).stdout)}
    for env, cause in (CAUSES | {"Sokoban-v0 (usurper)": "already registered"}).items():
        assert not listed[env]["ready"] and cause in listed[env]["needs"][0], env
    assert all(listed[env]["ready"] for env in ("Sound-v0", "Nameless-v0", "Sokoban-v0"))
    assert listed["Nim-v0"] == {
        "id": "Nim-v0",
        "api": "pettingzoo",
        "oracle": True,
        "ready": True,
        "needs": [],
    }
    assert listed["ToolWorld-v0"]["needs"] == ["option world"] and listed["ToolWorld-v0"]["oracle"]


def test_using_a_broken_one_is_bad_input_and_the_rest_work(installed):
    causes = {env.partition(" ")[0].replace("(torn)", "Torn-v0"): cause for env, cause in CAUSES.items()}
    causes |= dict.fromkeys(["Sound-v0", "first:Env"], "agent_0")
    command = [sys.executable, "-W", "error::UserWarning", "-c", USE, *causes]
    done = subprocess.run(command, env=installed, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found, built_in = json.loads(done.stdout.splitlines()[-1])
    assert [env for env, cause in causes.items() if cause not in found[env]] == [], found
    assert built_in == "Sokoban" and "The plug-in usurper was skipped" in done.stderr
