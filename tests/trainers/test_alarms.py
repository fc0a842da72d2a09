import pytest

from gym_agents.trainers.watch.alarms import warnings_for
from gym_agents.trainers.watch.table import LiveTable

HEALTHY = {
    "method": "grpo",
    "groups": 8,
    "trained_groups": 5,
    "skipped_updates": 0,
    "errors": 0,
    "overflows": 0,
    "success_rate": 0.6,
    "mean_reward": 0.6,
    "reward_std": 0.4,
    "entropy": 1.0,
    "grad_norm": 1.0,
    "mutual_information": 0.8,
}


@pytest.mark.parametrize(
    ("change", "steps", "expected"),
    [
        ({}, 5, []),
        ({"entropy": 0.05}, 1, ["entropy collapse"]),
        ({"entropy": 0.05, "success_rate": 0.97}, 1, []),
        ({"mutual_information": 0.01}, 1, ["template collapse"]),
        ({"grad_norm": 50.0}, 1, ["gradient spike"]),
        ({"mean_reward": 0.0}, 1, []),
        ({"mean_reward": 0.1}, 5, ["reward collapse"]),
    ],
)
def test_a_collapse_is_named_and_noise_or_mastery_is_not(change, steps, expected):
    *earlier, row = [HEALTHY] * 10 + [HEALTHY | change] * steps
    assert [each.partition(":")[0] for each in warnings_for(row, earlier)] == expected


def test_a_terminal_gets_a_table_and_a_lasting_warning_once(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    table, rows = LiveTable(3, enabled=True), []
    for step in (1, 2, 3):
        timing = {"play_seconds": 1, "update_seconds": 1}
        rows.append(HEALTHY | timing | {"step": step, "stage": "rl", "warnings": ["errors: [b]2 lost"]})
        table.show(rows)
    table.close()
    shown = capsys.readouterr().err
    assert shown.count("errors: [b]2 lost") == 1 and "entropy" in shown and "3/3" in shown
