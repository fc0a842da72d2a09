"""Lessons, trials and hints in training."""

import math

import pytest

from gym_agents import InfrastructureError, Task, estimate_advantages, read_episodes, rescore, train
from gym_agents.agents import ChatAgent, NoopAgent, OracleAgent, Prompt, Reply
from gym_agents.experience import LessonStore
from gym_agents.experience.reflection import is_reflection
from gym_agents.models.hf.model import HFModel
from gym_agents.models.protocol import Sampling
from gym_agents.rollout.counterfactual import counterfactual_values
from gym_agents.rollout.job import Job
from gym_agents.rollout.runner import run_episodes
from gym_agents.trainers.coaching.hints import hint_share, is_hinted
from gym_agents.trainers.coaching.settings import Hints
from gym_agents.trainers.coaching.staff import Staff
from gym_agents.trainers.credit import batch_of, estimate
from gym_agents.trainers.recipe import load_recipe
from gym_agents.trainers.rows import build_rows
from gym_agents.trainers.schedule import Schedule
from tests.support.commands import ROOT
from tests.support.learning import DOORS, SIGNALS, metrics, recipe, stage
from tests.support.practice import played_by
from tests.support.server import completion, serve
from tests.support.vllm_server import serve_vllm

RECIPES = sorted(
    path for name in ("experience", "curricula") for path in ROOT.glob(f"trainers/{name}/*.yaml")
)


def one_step(folder, model, env, prompt=None, **settings):
    """Give what a step would be trained on, and all that it played."""
    schedule = Schedule.of(
        load_recipe(recipe("unused", env, stage(**settings), env_options={"max_turns": 5}))
    )
    staff, log = Staff(schedule, "rl", folder), []
    agents = {
        "train": ChatAgent(HFModel.load(str(model), "cpu"), Sampling(1, 2), prompt),
        "oracle": OracleAgent(),
    }

    def play(jobs):
        log.extend(episodes := run_episodes(jobs, staff.agents(agents)))
        return episodes

    step = next(schedule.steps())
    return step, staff.play(step, play), {each.id: each for each in log}, agents["train"]


def rows(episode):
    return [row.ids for row in build_rows(episode, [1.0] * len(episode.turns))]


@pytest.mark.long
@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_each_recipe_runs_and_is_in_the_docs(tiny_model, tmp_path, path):
    shipped = load_recipe(path)
    smaller = [f"model={tiny_model}", "max_tokens=3", "env_options.max_turns=2"]
    smaller += ["env_options.size=minimal"] if shipped.env == "SynthWorld-v0" else []
    for name, each in shipped.stages.items():
        smaller += [f"stages.{name}.steps={1 if name == 'imitation' else 2}", f"stages.{name}.tasks=2"]
        smaller += [f"stages.{name}.group_size=2"] if name != "imitation" else []
        smaller += [
            f"stages.{name}.{key}.max_tokens=3" for key in ("lessons", "trials") if getattr(each, key, None)
        ]
    assert train(path, tmp_path, overrides=smaller).errors == 0
    own = {"lessons_shown", "trial_success_rate", "hinted_episodes", "revisits", "level", "synthesised_tasks"}
    assert own & set(metrics(tmp_path)[-1]) and rescore(tmp_path).ok
    assert (
        f"trainers/{path.parent.name}/{path.name}" in (ROOT / "docs" / f"{path.parent.name}.md").read_text()
    )


@pytest.mark.long
@pytest.mark.parametrize("env", [DOORS, SIGNALS])
def test_a_trial_is_one_episode_of_exact_rows_that_its_last_attempt_pays(starts, tmp_path, env):
    step, played, log, _ = one_step(tmp_path, starts[env], env, trials={"episodes": 3, "max_tokens": 2})
    assert len(played.usable) == 6 * 8
    lengths = set()
    for trial in played.usable:
        parts = [log[trial.id]]
        while later := [
            each for each in log.values() if each.parent == parts[-1].id and not is_reflection(each)
        ]:
            parts += later
        thoughts = [
            each for each in log.values() if is_reflection(each) and each.parent in {p.id for p in parts}
        ]
        lengths.add((len(parts), trial.success))
        assert not any(each.success for each in parts[:-1])
        assert sorted(rows(trial)) == sorted(row for each in parts + thoughts for row in rows(each))
        assert sum(turn.reward for turn in trial.turns) == parts[-1].reward * len(trial.seats)
        assert [len(seat.notes) for seat in parts[-1].seats.values()] == [len(parts) - 1] * len(trial.seats)
        assert sum(turn.action is None for turn in trial.turns) == len(thoughts)
    assert {(1, True), (3, False)} <= lengths and (env == SIGNALS or (2, True) in lengths)
    batch = batch_of(played.usable, step.stage)
    for group, by_episode in zip(batch.groups, estimate(batch, step.stage).advantages, strict=True):
        assert all(len(set(values)) == 1 for values in by_episode)
        assert sum(values[0] for values in by_episode) == pytest.approx(0, abs=1e-6) and len(group) == 8


@pytest.mark.long
@pytest.mark.parametrize("method", ["grpo", "gigpo", "turn_ppo"])
def test_trials_train_on_what_was_sampled(starts, tmp_path, method):
    train(recipe(starts[DOORS], DOORS, stage(method, steps=1, tasks=12, trials={"max_tokens": 2})), tmp_path)
    [row] = metrics(tmp_path)
    assert row["trained_tokens"] and row["logprob_gap"] < 1e-3 and math.isfinite(row["loss"])
    assert row["trial_success_rate"] >= row["success_rate"]


def test_a_stored_trial_is_credited_as_it_was_trained(starts, tmp_path):
    train(recipe(starts[DOORS], DOORS, stage(steps=1, trials={"max_tokens": 2}, hints={})), tmp_path)
    log = {each.id: each for each in read_episodes(tmp_path) if not each.group.endswith("/hint")}
    values, rescued = estimate_advantages(tmp_path), 0
    assert {name: len(own) for name, own in values.items()} == {name: len(log[name].turns) for name in log}
    for each in log.values():
        if each.parent:
            assert set(values[each.id]) == set(values[each.parent])
            rescued += each.success and values[each.parent][0] > 0
    assert rescued


def test_imitating_a_run_takes_no_hint_no_reflection_and_no_note(starts, tmp_path):
    stages = stage(steps=1, tasks=2, group_size=2, hints={}, lessons={"max_tokens": 2})
    train(recipe(starts[DOORS], DOORS, stages, env_options={"split": "all"}), tmp_path / "rl")
    log = list(read_episodes(tmp_path / "rl"))
    assert any(map(is_reflection, log)) and any(map(is_hinted, log))
    stages = stage("imitation", steps=1, tasks=len(log), run=str(tmp_path / "rl"), keep="all")
    train(recipe(starts[DOORS], DOORS, stages), tmp_path / "copy")

    def replies(episodes):
        return {tuple(turn.reply for turn in each.turns) for each in episodes}

    copied = list(read_episodes(tmp_path / "copy"))
    assert replies(copied) == replies(each for each in log if each.seats["agent_0"].player == "train")
    assert not any(map(is_hinted, copied)) and rescore(tmp_path / "copy", trust=True).ok


def test_a_counterfactual_keeps_the_notes_of_its_episode():
    class Told(NoopAgent):
        async def act(self, view):
            return Reply(await view.oracle()) if "Use the key" in view.instructions else Reply("no")

    [told] = run_episodes([Job(Task(DOORS), "g", notes=lambda *_: ["Use the key."])], Told())
    assert counterfactual_values(told, 0, Told(), replies=["no"]) == {"no": 1}


def test_a_step_goes_on_when_the_oracle_gives_no_hint(tiny_model, tmp_path, monkeypatch):
    async def fails(self, view):
        raise InfrastructureError("no idea")

    monkeypatch.setattr(OracleAgent, "act", fails)
    result = train(recipe(str(tiny_model), DOORS, stage(steps=1, tasks=2, group_size=2, hints={})), tmp_path)
    assert (result.errors, metrics(tmp_path)[0]["episodes"], metrics(tmp_path)[0]["hinted_episodes"]) == (
        1,
        4,
        0,
    )


def test_a_later_stage_reads_the_runs_own_lessons(tiny_model, tmp_path):
    small = {"steps": 1, "tasks": 2, "group_size": 2}
    writes, reads = {"max_tokens": 8}, {"learn": False, "min_similarity": 0}
    stages = {"one": stage(**small, lessons=writes)["rl"], "two": stage(**small, lessons=reads)["rl"]}
    train(recipe(str(tiny_model), "FrozenLake-v0", stages, env_options={"max_turns": 1}), tmp_path)
    assert metrics(tmp_path)[1]["lessons_shown"] and "lessons_written" not in metrics(tmp_path)[1]


def test_coaching_goes_with_a_context_help_and_a_stale_server(starts, tmp_path):
    stages = stage(
        steps=3,
        tasks=2,
        group_size=2,
        curriculum="signal",
        lessons={"max_tokens": 2},
        trials={"max_tokens": 2},
        hints={"train_without": True},
        rewards={"help": {"cost": 0.1}, "information": {}},
        loss={"tis": {}},
    )
    prompt = {"context": {"name": "memory", "budget": 200, "memory_tokens": 2}, "help": {"to": "oracle"}}
    with serve_vllm(starts[DOORS]) as (url, seen):
        served = {"lora": {"rank": 4}, "sampler": {"base_url": url, "staleness": 1}}
        assert not train(recipe(starts[DOORS], DOORS, stages, prompt=prompt, **served), tmp_path).errors
    assert max(len(each["body"]["prompt"]) for each in seen if each["path"].endswith("completions")) <= 198
    assert [row["staleness"] for row in metrics(tmp_path)] == [0, 1, 1] and rescore(tmp_path, trust=True).ok


def test_the_share_of_hints_matches_a_hand_calculation():
    settings = Hints(share=0.8, until=0.5)
    assert [hint_share(settings, rate) for rate in (0, 0.125, 0.5, 0.9)] == pytest.approx([0.8, 0.6, 0, 0])


def test_hints_are_the_oracles_first_moves_and_go_as_unaided_success_rises(tmp_path):
    hints = {"share": 0.5, "until": 1, "window": 4, "moves": 0.5}
    schedule = Schedule.of(
        load_recipe(recipe("unused", DOORS, stage(steps=4, tasks=4, group_size=2, hints=hints)))
    )
    staff, steps = Staff(schedule, "rl", tmp_path), []
    for step in schedule.steps():
        skilled = step.number > 2
        steps.append(
            staff.play(step, played_by(lambda job, s=skilled: s or job.notes or "hint" in job.group))
        )
    assert [played.figures["hinted_episodes"] for played in steps] == [4, 4, 4, 0]
    assert [played.figures["unhinted_success_rate"] for played in steps] == [0, 0, 1, 1]
    for each in filter(is_hinted, steps[0].usable):
        first, second, _ = (turn.action for turn in each.turns)
        assert each.seats["agent_0"].notes == (
            f"A hint for this task: begin with `{first}`, then `{second}`",
        )


@pytest.mark.long
@pytest.mark.parametrize("prompt", [None, Prompt(system="Be brief.", history=1)], ids=["whole", "window"])
@pytest.mark.parametrize("env", [DOORS, "FrozenLake-v0"])
def test_a_hinted_rollout_is_trained_as_if_it_had_no_hint(tiny_model, tmp_path, env, prompt):
    hints = {"text": "Mind\nthe zebra.", "train_without": True}
    _, played, log, agent = one_step(tmp_path, tiny_model, env, prompt, tasks=2, group_size=2, hints=hints)
    hinted, decode = list(filter(is_hinted, played.usable)), agent.model.template.tokenizer.decode
    assert len(hinted) == 2
    for each in hinted:
        for trained, sampled in zip(rows(each), rows(log[each.id]), strict=True):
            assert "Mind the zebra." in decode(sampled) and "zebra" not in decode(trained)
        for trained, sampled in zip(each.turns, log[each.id].turns, strict=True):
            assert trained.tokens.sampled == sampled.tokens.sampled
            assert trained.tokens.logprobs == sampled.tokens.logprobs
        [job] = [job for job in _plain_jobs(env) if job.group == each.group]
        [plain] = run_episodes([job], {"train": agent})
        assert each.turns[0].tokens.added == plain.turns[0].tokens.added


def _plain_jobs(env):
    schedule = Schedule.of(load_recipe(recipe("unused", env, stage(tasks=2), env_options={"max_turns": 5})))
    return schedule.jobs(next(schedule.steps()))


def test_held_out_benchmarks_get_no_hint_and_no_lesson(starts, tmp_path):
    stages = stage(hints={}, lessons={"max_tokens": 2})
    train(recipe(starts[DOORS], DOORS, stages, evaluation={"every": 1, "tasks": 4}), tmp_path)
    assert any(each.seats["agent_0"].notes for each in read_episodes(tmp_path))
    held_out = [each for run in tmp_path.glob("evaluations/*") for each in read_episodes(run)]
    assert len(held_out) == 12 and not any(each.seats["agent_0"].notes for each in held_out)


def test_lessons_are_written_shown_and_credited_and_the_test_splits_stay_out(starts, tmp_path, monkeypatch):
    with LessonStore(tmp_path / "shared.sqlite") as store:
        store.add("a test answer", "red green blue white black yellow", split="test")

    def writer(body):
        return completion(
            "<think>hm</think>Do\nthe same." if "You solved" in str(body) else "Try another key."
        )

    lessons = {"store": str(tmp_path / "shared.sqlite"), "writer": "openai:writer", "min_similarity": 0}
    with serve(writer) as (url, seen):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        train(recipe(starts[DOORS], DOORS, stage(lessons=lessons)), tmp_path / "run")
    first, second = metrics(tmp_path / "run")
    assert first["lessons_shown"] == 0 < second["lessons_shown"] and first["episodes"] == 48
    assert first["lessons_written"] + second["lessons_written"] == len(seen)
    shown = [note for each in read_episodes(tmp_path / "run") for note in each.seats["agent_0"].notes]
    assert {note.partition(": ")[2] for note in shown} == {'"Do the same."', '"Try another key."'}
    with LessonStore(tmp_path / "shared.sqlite") as store:
        assert {(each.kind, each.text) for each in store} == {
            ("skill", "Do the same."),
            ("lesson", "Try another key."),
        }
        assert sum(each.uses for each in store) == len(shown)


def test_a_writer_that_fails_is_reported_and_writes_nothing(starts, tmp_path, monkeypatch):
    with serve(lambda body: (200, "no completion")) as (url, _):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        result = train(recipe(starts[DOORS], DOORS, stage(steps=1, lessons={"writer": "openai:w"})), tmp_path)
    with LessonStore(tmp_path / "lessons.sqlite") as store:
        assert result.errors and not list(store)
