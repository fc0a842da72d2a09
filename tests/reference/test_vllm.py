"""The client against replies that were recorded from the official vLLM 0.35 server, with SmolLM2's ids."""

import json
from unittest.mock import ANY

import pytest
import transformers

from gym_agents import ContextOverflow, InputError
from gym_agents.models import Message, Request
from gym_agents.models.template import ChatTemplate
from gym_agents.models.vllm.model import VLLMModel
from tests.support.adapters import ask
from tests.support.models import CHATML, REAL_MODEL
from tests.support.server import serve

pytestmark = pytest.mark.real_model

QUESTION = [Message("user", "What is the capital of France?")]
WHOLE = ["eos", "len", "emoji", "sum_overflow", "choice", "guided_choice", "use_lora"]
STOPPED_EARLY = ["stop", "stop_incl", "stop_id"]
REFUSED = {
    "overflow": (ContextOverflow, "maximum context length"),
    "exact": (ContextOverflow, "fills the model's context"),
    "max0": (ContextOverflow, "fills the model's context"),
    "oov": (InputError, "another tokenizer"),
    "nomodel": (InputError, "has no model"),
    "after_unload": (InputError, "has no model"),
}


@pytest.fixture(scope="module")
def recorded(reference_data):
    return json.loads((reference_data / "vllm_responses.json").read_text())


@pytest.fixture(scope="module")
def template():
    return ChatTemplate(transformers.AutoTokenizer.from_pretrained(REAL_MODEL, chat_template=CHATML))


def replay(reply, template, **request):
    with serve(lambda body: reply) as (url, seen):
        try:
            return ask(VLLMModel("m", url, template=template), Request(QUESTION, **request))
        finally:
            assert [each["path"] for each in seen] == ["/v1/completions"]


def test_every_recorded_case_is_tried(recorded):
    assert sorted(recorded) == sorted([*WHOLE, *STOPPED_EARLY, *REFUSED])


@pytest.mark.parametrize("case", WHOLE + STOPPED_EARLY)
def test_a_reply_keeps_every_id_with_its_log_probability(recorded, template, case, monkeypatch):
    [choice], usage = recorded[case][1]["choices"], recorded[case][1]["usage"]
    if case == "sum_overflow":
        # This prompt is no conversation: it repeats one, and is cut off in the middle.
        monkeypatch.setattr(template, "prompt", lambda _: (choice["prompt_token_ids"], False))
    completion = replay(recorded[case], template)
    assert list(completion.tokens.added) == choice["prompt_token_ids"]
    assert list(completion.tokens.sampled) == choice["token_ids"]
    assert list(completion.tokens.logprobs) == choice["logprobs"]["token_logprobs"]
    # The server cuts its text at a stop, and not its ids. The environment must see what would be trained on.
    assert completion.text == (choice["text"] if case in WHOLE else "".join(choice["logprobs"]["tokens"]))
    assert completion.extras == {
        "seconds": ANY,
        "prompt_tokens": usage["prompt_tokens"],
        "completion_tokens": usage["completion_tokens"],
        "cut": choice["finish_reason"] == "length",
    }


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_is_sorted_by_whose_fault_it_is_and_is_not_tried_again(recorded, template, case):
    error, reason = REFUSED[case]
    with pytest.raises(error, match=reason):
        replay(recorded[case], template)


def test_choices_that_the_server_ignored_are_noticed(recorded, template):
    chosen = recorded["choice"][1]["choices"][0]["text"]
    assert replay(recorded["choice"], template, choices=[chosen, "other"]).text == chosen
    with pytest.raises(InputError, match="does not hold replies to the choices"):
        replay(recorded["guided_choice"], template, choices=[chosen, "other"])
