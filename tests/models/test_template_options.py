import pytest
import transformers

from gym_agents import InputError
from gym_agents.models import Message, Request, Sampling, load_model
from gym_agents.models.hf.model import HFModel
from gym_agents.models.template import ChatTemplate
from gym_agents.models.vllm.model import VLLMModel
from tests.support.adapters import ask
from tests.support.models import CHATML, tiny_network, tiny_tokenizer
from tests.support.qwen3 import (
    CALLS,
    NATIVE_TOOLS,
    OPENING,
    TOOLS,
    native_reply,
    qwen3_tokenizer,
    sampled_reply,
)
from tests.support.vllm_server import serve_vllm

HI = Request([Message("user", "hi")], sampling=Sampling(max_tokens=1))


def native_ids(tokenizer, chat, **options):
    return tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False, **options)


@pytest.mark.parametrize("thinking", [True, False], ids=["thinking", "not thinking"])
@pytest.mark.parametrize("demonstrated", [False, True], ids=["sampled", "demonstrated"])
def test_qwen3_is_shown_tools_as_native_serving_shows_them(thinking, demonstrated):
    tokenizer, options = qwen3_tokenizer(), {"enable_thinking": thinking}
    template = ChatTemplate(tokenizer, template_options=options)
    thought = "Look it up." if thinking and not demonstrated else ""
    messages, context = list(OPENING), []
    chat = [{"role": message.role, "content": message.content} for message in messages]
    answers = [("tool", '{"id": 1}'), ("tool", "None."), ("user", "Once more."), ("tool", "Done.")]
    for call, (role, answer) in zip(CALLS * 2, answers, strict=True):
        request = Request(messages, TOOLS, context_ids=context)
        added, is_new = template.prompt(request)
        prompt = added if is_new else context + added
        assert prompt == native_ids(tokenizer, chat, tools=NATIVE_TOOLS, **options)
        assert tokenizer.decode(prompt).endswith("</think>\n\n") != thinking
        reply = (
            template.demonstrate(request, str(call)).text if demonstrated else sampled_reply(call, thought)
        )
        context = [*prompt, *tokenizer.encode(reply), template.end_of_turn]
        whole = tokenizer.apply_chat_template(
            [*chat, native_reply(call, thought)], NATIVE_TOOLS, tokenize=False
        )
        assert tokenizer.decode(context) + "\n" == whole
        messages = [*messages, Message("assistant", reply), Message(role, answer)]
        chat += [native_reply(call, thought), {"role": role, "content": answer}]


def test_a_saved_tokenizer_keeps_the_choice_for_whatever_loads_it(tmp_path):
    tokenizer, network, chat = (
        qwen3_tokenizer(),
        tiny_network(vocab_size=270),
        [{"role": "user", "content": "hi"}],
    )
    policy = HFModel(network, tokenizer, template_options={"enable_thinking": False})
    on, off = (native_ids(tokenizer, chat, enable_thinking=choice) for choice in (True, False))
    assert on != off
    network.save_pretrained(tmp_path)
    policy.template.tokenizer.save_pretrained(tmp_path)
    # Some servers pass a default of their own.
    assert native_ids(transformers.AutoTokenizer.from_pretrained(tmp_path), chat, enable_thinking=True) == off
    with serve_vllm(tmp_path) as (url, _):
        for options, expected in [(None, off), ({"enable_thinking": True}, on)]:
            for model in (
                HFModel.load(str(tmp_path), "cpu", template_options=options),
                VLLMModel(str(tmp_path), url, template_options=options),
                VLLMModel(str(tmp_path), url, template=policy.template, template_options=options),
            ):
                assert list(ask(model, HI).tokens.added) == expected


@pytest.mark.parametrize("value", ['a "b" %} {{ 7 * 7 }}\n\\n \x00é🦊', "", 3, -1e-07, None, True])
def test_a_value_reaches_the_template_as_it_is_and_can_be_changed_again(value):
    tokenizer, chat = tiny_tokenizer("\n {{ [note] }}" + CHATML), [{"role": "user", "content": "hi"}]
    once = ChatTemplate(tokenizer, template_options={"note": value})
    assert once.prompt(HI)[0] == native_ids(tokenizer, chat, note=value)
    twice = ChatTemplate(once.tokenizer, template_options={"note": "other"})
    assert twice.prompt(HI)[0] == native_ids(tokenizer, chat, note="other")


def test_each_of_a_tokenizers_named_templates_gets_the_options():
    tokenizer = tiny_tokenizer({"default": "{{ note }}" + CHATML, "tool_use": "{{ note }}!" + CHATML})
    fixed = ChatTemplate(tokenizer, template_options={"note": "x"}).tokenizer
    chat = [{"role": "user", "content": "hi"}]
    assert fixed.apply_chat_template(chat, tokenize=False).startswith("x<")
    assert fixed.apply_chat_template(chat, NATIVE_TOOLS, tokenize=False).startswith("x!<")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"enable_thinkng": False}, "Did you mean 'enable_thinking'"),
        ({"tools": None}, "Unknown variable 'tools'"),
        ({"a %}{{ 1 }}": 1}, "Unknown variable"),
        ({"enable_thinking": [1]}, "must be true, false"),
        ({"enable_thinking": "false"}, "is text"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        ChatTemplate(tiny_tokenizer("{{ enable_thinking }}{{ tools }}" + CHATML), template_options=options)


def test_a_model_loaded_by_name_has_its_template_options(tmp_path):
    tokenizer = qwen3_tokenizer()
    tokenizer.save_pretrained(tmp_path)
    tiny_network(vocab_size=270).save_pretrained(tmp_path)
    options, chat = {"enable_thinking": False}, [{"role": "user", "content": "hi"}]
    model = load_model(f"hf:{tmp_path}", device="cpu", template_options=options)
    added = list(ask(model, HI).tokens.added)
    assert added == native_ids(tokenizer, chat, **options) != native_ids(tokenizer, chat)
    with pytest.raises(InputError, match="template_options are for hf: and vllm:"):
        load_model("openai:any", template_options=options)
