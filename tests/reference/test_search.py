import json
import re

import pytest

import gym_agents


@pytest.fixture
def options(reference_data, tmp_path, monkeypatch):
    monkeypatch.setenv("GYM_AGENTS_CACHE", str(tmp_path))
    folder = reference_data / "search"
    return {"corpus": str(folder / "corpus.jsonl"), "questions": str(folder / "hotpotqa_100.jsonl")}


def rows_of(path):
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        return [json.loads(line) for line in file]


def words(text):
    return set(re.findall(r"[^\W_]+", text.lower()))


def test_the_oracle_retrieves_every_gold_paragraph_with_words_that_it_has_seen(options):
    rows, env = (
        rows_of(options["questions"]),
        gym_agents.make("SearchQA-v0", split="all", **options).unwrapped,
    )
    contents = {row["id"]: row["contents"].partition("\n")[2] for row in rows_of(options["corpus"])}
    assert env.num_tasks == len(rows)
    for seed, row in enumerate(rows):
        seen, _ = env.reset(seed=seed)
        while (action := env.oracle()).startswith("<search>"):
            assert words(action) - {"search"} <= words(seen)
            seen += env.step(action)[0]
        assert all(
            " ".join(contents[name].split()) in seen.replace("&lt;", "<") for name in row["gold_doc_ids"]
        )
        [answer] = row["golden_answers"]
        assert answer in ("yes", "no") or answer in seen
        assert env.step(action)[1] == 1


def test_the_question_alone_finds_most_gold_paragraphs(options):
    rows, env = (
        rows_of(options["questions"]),
        gym_agents.make("SearchQA-v0", split="all", **options).unwrapped,
    )
    recall = 0
    for seed, row in enumerate(rows):
        env.reset(seed=seed)
        env.step(f"<search>{row['question']}</search>")
        recall += env.step("<answer>unknown</answer>")[4]["measures"]["gold_recall"] / len(rows)
    assert recall > 0.6


def test_the_sample_passes_check(options):
    report = gym_agents.check("SearchQA-v0", options=options, tasks=4)
    assert report.ok, report.checks
