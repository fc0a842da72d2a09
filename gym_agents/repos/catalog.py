"""Finds the instances in a file, a folder of files, or the folders that `synth bugs` wrote."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from gym_agents.core.errors import InputError
from gym_agents.core.files import read_versioned
from gym_agents.core.hashing import digest, digest_files
from gym_agents.core.records import files_by_split, read_records, splits_of, stamp_of
from gym_agents.repos.instances import Instance, instance_of
from gym_agents.repos.patches import PatchError, read_patch

BUGS_FORMAT = 1
MANIFEST = "bugs.json"
TASKS = "tasks.jsonl"
ARCHIVE = "repository.tar"


@dataclass(frozen=True, slots=True)
class Catalog:
    instances: tuple[Instance, ...]
    splits: dict[str, set[str]]
    """By instance id."""
    fingerprint: str


def read_catalog(location: Path) -> Catalog:
    """It is kept until a file changes, since every episode in play has an environment of its own."""
    if location.name == TASKS and location.with_name(MANIFEST).exists():
        location = location.parent
    manifests = [*location.glob(MANIFEST), *sorted(location.glob(f"*/{MANIFEST}"))]
    for manifest in manifests:
        read_versioned(manifest, BUGS_FORMAT)
        if not manifest.with_name(TASKS).exists():
            raise InputError(f"{manifest.parent} is unfinished. Run the same `synth bugs` command again.")
    files = [(each.with_name(TASKS), "") for each in manifests] or files_by_split(location)
    return _read(tuple((stamp_of(path), label) for path, label in files), bool(manifests))


@functools.lru_cache(8)
def _read(files: tuple[tuple[tuple[Path, int, int], str], ...], are_bugs: bool) -> Catalog:
    instances: dict[str, Instance] = {}
    labels, contents = [], []
    for (path, _, _), label in files:
        for record in read_records(path):
            instance = instance_of(record, path.parent)
            if instance.id in instances:
                raise record.error(f"the instance {instance.id!r} is given twice.")
            if are_bugs:
                unpacked = path.with_name(Path(ARCHIVE).stem)
                instance = replace(
                    instance, repository=unpacked if unpacked.is_dir() else path.with_name(ARCHIVE)
                )
            try:
                read_patch(instance.test_patch)
                touched = [part.path for part in read_patch(instance.patch)]
            except PatchError as error:
                raise record.error(f"a patch cannot be read: {error}.") from None
            instances[instance.id] = instance
            labels.append(record.text("split", default=label).lower())
            # Two bugs in one place show each other's fix, so they stay on one side.
            place = (*touched, record.text("function", default="")) if instance.adds_bug else instance.patch
            contents.append(digest([instance.repo, place]))
    if not instances:
        raise InputError(f"{files[0][0][0]} holds no instances.")
    splits = dict(zip(instances, splits_of(labels, contents), strict=True))
    return Catalog(tuple(instances.values()), splits, digest_files(stamp[0] for stamp, _ in files))
