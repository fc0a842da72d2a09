import pytest

from gym_agents import InputError, Task
from gym_agents.agents import ChatAgent, Prompt
from gym_agents.core.schema import validate
from gym_agents.models.protocol import Completion
from gym_agents.rollout import Job, run_episodes


class Counting:
    """Replies with the number of its call."""

    def __init__(self):
        self.seen = []

    async def generate(self, request):
        self.seen.append([message.content for message in request.messages])
        return Completion(f"{{{{ reply {len(self.seen)} }}}}")

    async def close(self):
        pass


def fourth_request(**prompt):
    model = Counting()
    [played] = run_episodes(
        [Job(Task("Countdown-v0", {"max_turns": 4}), "g")], ChatAgent(model, None, Prompt(**prompt))
    )
    return model.seen[3], [turn.observation for turn in played.turns]


def test_a_window_keeps_the_task_and_the_last_turns():
    request, seen = fourth_request(history=1, system="Be brief.")
    assert request == [
        "Reverse each code.\nBe brief.",
        f"{seen[0]}\n...\n{seen[2]}",
        "{{ reply 3 }}",
        seen[3],
    ]


def test_a_template_words_each_observation_as_it_was_when_seen():
    request, seen = fourth_request(template="Turn {{ turn }}: {{ observation }}")
    assert request[1::2] == [f"Turn {number}: {each}" for number, each in enumerate(seen, 1)]


def test_a_template_with_history_is_the_whole_conversation_and_replies_stay_text():
    request, seen = fourth_request(
        history=2, template="{{ task }}|{% for past in history %}{{ past.action }}|{% endfor %}"
    )
    assert request[1:] == [f"{seen[0]}|{{{{ reply 2 }}}}|{{{{ reply 3 }}}}|"]


@pytest.mark.parametrize(
    ("template", "message"), [("{{ obs }}", "Unknown template variable 'obs'"), ("{% if", "line 1")]
)
def test_a_faulty_template_is_refused_before_it_is_used(template, message):
    with pytest.raises(InputError, match=message):
        validate(Prompt, {"template": template}, "prompt")
