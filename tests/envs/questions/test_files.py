import json

import pytest

import gym_agents
from gym_agents import InputError


def saved(tmp_path, name, content):
    text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
    (tmp_path / name).write_text(text, encoding="utf-8")
    return str(tmp_path / name)


def play(path, reply, seed=0, **options):
    env = gym_agents.make(path, split="all", **options)
    observation, _ = env.reset(seed=seed)
    return observation, env.step(reply)[1]


def asked(path, split):
    env = gym_agents.make(path, split=split)
    return {env.reset(seed=seed)[0] for seed in range(env.num_tasks)}


@pytest.mark.parametrize(
    ("row", "shown", "right", "wrong"),
    [
        ({"question": "Q?", "answer": "3 + 4 = <<3+4=7>>7\n#### 7"}, "Q?", "7", "3"),
        ({"problem": "Q?", "solution": "So $\\boxed{\\frac{1}{2}}$."}, "Q?", "0.5", "1"),
        ({"Question": "Q?", "Correct Answer": 0}, "Q?", "0", "1"),
        ({"question": "Q?", "answer": ["NYC", "New York"]}, "Q?", "new york", "York"),
        ({"question": "Q?", "answer": {"value": "UK", "aliases": ["Britain"]}}, "Q?", "Britain", "value"),
        (
            {"context": "P.", "question": "Q?", "answers": {"text": ["x"], "answer_start": [4]}},
            "P.\n\nQ?",
            "x",
            "4",
        ),
        ({"passage": "P.", "question": "Q?", "answer": False}, "P.\n\nQ?", "No.", "yes"),
        ({"instruction": "Add.", "input": "1 2", "output": "3"}, "Add.\n\n1 2", "3", "1"),
        (
            {"prompt": [{"role": "user", "content": "Q?"}], "reward_model": {"ground_truth": "4"}},
            "Q?",
            "4",
            "5",
        ),
        ({"q": "Q?", "a": "x"}, "Q?", "x", "a"),
        ({"question": "Q?", "choices": ["x", "y"], "answer": 0}, "Q?\nA. x\nB. y", "A", "B"),
        ({"question": "Q?", "options": {"A": "x", "B": "y"}, "answer": "y"}, "Q?\nA. x\nB. y", "B", "A"),
        (
            {"question": "Q?", "choices": ["True", "False"], "answer": False},
            "Q?\nA. True\nB. False",
            "B",
            "A",
        ),
        (
            {"question": "Q?", "choices": {"text": ["x", "y"], "label": ["1", "2"]}, "answerKey": "2"},
            "Q?\nA. x\nB. y",
            "y",
            "x",
        ),
    ],
)
def test_usual_layouts_are_read(tmp_path, row, shown, right, wrong):
    path = saved(tmp_path, "set.jsonl", [row])
    assert play(path, right) == (shown, 1)
    assert play(path, wrong) == (shown, 0)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ('Question,Answer\r\n"Who, then?",Zoë\r\n', "zoë", "zoe"),
        ("question,answers\nQ?,NYC | New York\n", "NYC", "NYC | New York"),
        ('question,answers\nQ?,"[\'NYC\', ""O\'Hare""]"\n', "O'Hare", "Hare"),
        ("question,answer\nQ?,|x|\n", "|x|", "x"),
        ("question;answer\nQ?;2,5\n", "2.5", "25"),
        ("question\tanswer\nQ?\t1.234,5\n", "1234.5", "1.2345"),
        ('question,answer\nQ?,"2,5"\nR?,0.5\n', "2,5", "2.5"),
        ("question;answer\nQ?;(2,5)\n", "(2, 5)", "-2.5"),
        ("question,A,B,C,answer\nQ?,x,y,,b\n", "y", "x"),
        ("question,choices,answer\nQ?,['x' 'y'],B\n", "y", "x"),
        ("question,Option 1,Option 2,correct\nQ?,x,y,2\n", "B", "A"),
    ],
)
def test_a_sheet_is_read(tmp_path, text, right, wrong):
    path = saved(tmp_path, "set.csv", text)
    assert (play(path, right)[1], play(path, wrong)[1]) == (1, 0)


def test_json_and_parquet_give_the_same_tasks(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    rows = [{"question": "Half of 3?", "answer": 1.5, "subject": "halves", "level": 2}]
    parquet.write_table(arrow.Table.from_pylist(rows), tmp_path / "set.parquet")
    for path in (saved(tmp_path, "set.json", json.dumps(rows, indent=2)), str(tmp_path / "set.parquet")):
        env = gym_agents.make("Questions-v0", questions=path, split="all")
        _, info = env.reset(seed=0)
        assert (info["task_type"], info["difficulty"], env.step("3/2")[1]) == ("halves", "2", 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", [], "has no questions"),
        ("a.csv", "frage,antwort\nQ?,x\n", "frage, antwort.*question_field"),
        ("a.csv", "question,answer,label\nQ?,x,1\nR?,,2\n", "line 3: the field 'answer' is empty"),
        ("a.csv", "question;answer\nQ?;1,250\n", "line 2: the answer '1,250' may be 1.250 or 1250"),
        ("a.tsv", "question\tanswer\nQ?\t1,250\n", "line 2: the answer '1,250' may be 1.250 or 1250"),
        ("a.csv", "question,choices,answer\nQ?,x|y,A\nR?,x|y,E\n", "line 3.*'E' names none"),
        ("a.csv", 'question,choices,answer\nQ?,"x, y",A\n', "first | second"),
        (
            "a.jsonl",
            [{"question": "Q?", "choices": ["x", "y"], "answer": 1}],
            "index0 or -o answer_key=index1",
        ),
        ("a.jsonl", [{"question": "Q?", "answer": "a <think> tag"}], "no reply can give"),
    ],
)
def test_a_file_that_cannot_be_read_safely_is_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        gym_agents.make(saved(tmp_path, name, content), split="all")


def test_options_name_what_the_file_does_not(tmp_path):
    path = saved(tmp_path, "a.csv", "Die Frage,choices,Antwort\nQ?,x|y,1\n")
    fields = {"question_field": "Die Frage", "answer_field": "Antwort"}
    assert play(path, "y", **fields, answer_key="index0")[1] == 1
    assert play(path, "x", **fields, answer_key="index1")[1] == 1


def test_splits_follow_content_and_not_position(tmp_path):
    rows = [{"question": f"Twice {number}?", "answer": 2 * number} for number in range(100)]
    shouted = [row | {"question": row["question"].upper()} for row in rows]
    first, second = saved(tmp_path, "a.jsonl", rows), saved(tmp_path, "b.jsonl", [*shouted[::-1], *rows])
    assert 10 <= len(asked(first, "test")) <= 30
    assert asked(first, "test") | asked(first, "train") == asked(first, "all")
    assert {each.capitalize() for each in asked(second, "test")} == asked(first, "test")


def test_a_question_that_the_file_holds_out_is_never_trained_on(tmp_path):
    path = saved(tmp_path, "a.csv", "q,a,split\n2+3?,5,train\n2*3?,6,train\n2 * 3,6,dev\n2+3?,five,train\n")
    assert (asked(path, "train"), asked(path, "test"), asked(path, "dev")) == ({"2+3?"}, {"2 * 3"}, {"2 * 3"})
    assert play(path, "5")[1] == play(path, "five")[1] == 1


def test_the_oracle_shows_the_worked_solution(tmp_path):
    env = gym_agents.make(saved(tmp_path, "a.jsonl", [{"q": "Q?", "a": "3 + 4\n#### 7"}]), split="all")
    env.reset()
    assert env.oracle() == "3 + 4\n#### 7"


def test_a_file_passes_check_and_is_benchmarked(tmp_path, caplog):
    rows = [{"question": f"Twice {number}?", "answer": 2 * number} for number in range(1, 31)]
    rows += [{"question": f"Is {n} odd?", "choices": ["no", "yes"], "answer": "AB"[n % 2]} for n in range(30)]
    path = saved(tmp_path, "set.jsonl", rows)
    assert [each for each in gym_agents.check(path).checks if each.status != "passed"] == []
    summary = gym_agents.evaluate(path, "oracle", tmp_path / "oracle")
    assert (summary.success_rate, summary.tasks) == (1, len(asked(path, "test")))
    assert f"{summary.tasks} of its 60 questions" in caplog.text
    summary = gym_agents.evaluate(path, "noop", tmp_path / "noop", options={"split": "all"})
    assert (summary.success_rate, summary.tasks) == (0, 60)
