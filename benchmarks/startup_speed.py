"""Times `import gym_agents` and `gym-agents --help` in new processes, beside the import of Gymnasium."""

import functools
import subprocess
import sys

from timing import compare

COMMANDS = {
    "gym-agents --help": ["-m", "gym_agents", "--help"],
    "import gym_agents": ["-c", "import gym_agents"],
    "import gymnasium": ["-c", "import gymnasium"],
}

if __name__ == "__main__":
    run = functools.partial(subprocess.run, stdout=subprocess.DEVNULL, check=True)
    compare({name: functools.partial(run, [sys.executable, *each]) for name, each in COMMANDS.items()}, 15)
