"""Adds what is new to the records in this folder. It never takes anything out or changes a hash."""

import json
import tempfile
from pathlib import Path

from gym_agents.envs import BUILT_IN
from tests.surface import promises, tasks

if __name__ == "__main__":
    for read in (promises.names, promises.flags):
        path = Path(__file__).with_name(f"{read.__name__}.txt")
        record = promises.read_record(path)
        for name, facts in read().items():
            record[name] = list(dict.fromkeys([*record.get(name, []), *facts]))
        lines = [f"{name}: {promises.SEPARATOR.join(facts)}\n" for name, facts in sorted(record.items())]
        path.write_text("".join(lines), encoding="utf-8")
    record = tasks.recorded_tasks()
    for env in BUILT_IN.keys() - record.keys():
        with tempfile.TemporaryDirectory() as folder:
            record[env] = tasks.observe(env, Path(folder))
    lines = [f"{json.dumps(env)}: {json.dumps(each)}" for env, each in sorted(record.items())]
    tasks.RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
