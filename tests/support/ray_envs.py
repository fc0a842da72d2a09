"""Environments that fail, or kill the process that they run in, but only where that is a Ray worker."""

import os
import signal
import sys
import time
from pathlib import Path

from gym_agents import InputError
from tests.support.envs import Countdown, Echo


def on_a_worker():
    return sys.argv[0].endswith("default_worker.py")


def die(once_marked=None):
    if on_a_worker() and not (once_marked and Path(once_marked).exists()):
        if once_marked:
            Path(once_marked).touch()
        os.kill(os.getpid(), signal.SIGKILL)


class Eventful(Countdown):
    """In the middle of task 5, `event` happens. Each worker that plays leaves its id in `folder`."""

    blocking = True

    def __init__(self, folder: str, event: str = "", pause: float = 0.0, **options):
        super().__init__(**options)
        self.folder, self.event, self.pause = Path(folder), event, pause

    def act(self, action):
        if on_a_worker():
            print("This must not reach the driver's JSON.")
            (self.folder / f"pid-{os.getpid()}").touch()
            time.sleep(self.pause)
        if (self._seed, self.turn) == (5, 2):
            if self.event == "bug":
                raise KeyError("lost")
            if self.event == "bad input":
                raise InputError("Task 5 is malformed.")
            if self.event.startswith("death"):
                die(self.folder / "died" if self.event == "death" else None)
        return super().act(action)


class FatalEcho(Echo):
    def __init__(self, folder: str, **options):
        super().__init__(**options)
        self.folder = Path(folder)

    def act(self, action):
        if self.turn == 2 and action not in ("R", "G"):
            die(self.folder / "died")
        return super().act(action)
