"""Checks that no task is in both the train and the test split."""

from gym_agents.benchmarks.checks.subject import Failure, NotPromised, Play, Subject, oracle_policy
from gym_agents.core.hashing import digest


def check_splits(subject: Subject) -> str:
    with subject.open() as match:
        if not match.declared("has_splits", False):
            raise NotPromised
    train, test = _contents(subject, "train"), _contents(subject, "test")
    for content, seed in test.items():
        if content in train:
            raise Failure(f"train seed {train[content]} and test seed {seed} are the same task")
    return f"{len(set(train.values()))} train and {len(set(test.values()))} test tasks"


def _contents(subject: Subject, split: str) -> dict[str, int]:
    """Identify each task by its declared content, and by how it plays, which cannot be misdeclared."""
    contents = {}
    with subject.open(split) as match:
        for seed in subject.seeds(match):
            play = Play.begin(match, seed)
            if task_key := match.declared("task_key"):
                contents[task_key()] = seed
            transcript = [[info.get("instructions") for info in match.infos.values()], match.observations]
            while match.has_oracle and not play.ended:
                play.step(oracle_policy)
                transcript += [play.replies, match.observations]
            if match.has_oracle or not task_key:
                contents[digest(transcript)] = seed
    return contents
