"""verl's own venv, `.peers/verl`, since verl wants an older transformers. Run this file to make it early."""

import fcntl
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[3]
PEER = ROOT / ".peers" / "verl"
# Not `verl[cpu]`, which takes a CUDA build of torch.
PINS = ["torch==2.13.0", "verl==0.9.1", "transformers==5.9.0", "TransferQueue==0.1.11", "ray==2.61.0"]
UNDECLARED = ["pillow", "cachetools", "uvicorn", "fastapi"]


def verl_python():
    """Give the venv's Python, which imports gym_agents from this checkout."""
    core = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted, stamp = [*PINS, *UNDECLARED, *core], PEER / "installed"
    PEER.parent.mkdir(exist_ok=True)
    with (PEER.parent / "verl.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != repr(wanted):
            shutil.rmtree(PEER, ignore_errors=True)
            subprocess.run([sys.executable, "-m", "venv", PEER], check=True)
            subprocess.run([PEER / "bin" / "pip", "install", "--quiet", "--no-compile", *wanted], check=True)
            [packages] = PEER.glob("lib/*/site-packages")
            (packages / "checkout.pth").write_text(f"{ROOT}\n")
            stamp.write_text(repr(wanted))
    return PEER / "bin" / "python"


if __name__ == "__main__":
    print(verl_python())
