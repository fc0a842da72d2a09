import json

import pytest
import torch
import transformers

from gym_agents.agents.prompt import PROMPT_FILE, prompt_of
from gym_agents.cli import main
from gym_agents.models.template import ChatTemplate
from tests.support.adapters import save_adapter
from tests.support.models import CHATML, plain_logprobs, save_tiny_model, tiny_tokenizer

IDS = list(range(3, 60))


def merge(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["merge", *map(str, arguments)])
    return stopped.value.code


@pytest.mark.filterwarnings("ignore:.*tie")
@pytest.mark.parametrize("targets", ["all-linear", ["q_proj", "lm_head"]], ids=["layers", "tied head"])
def test_a_merged_model_scores_as_the_checkpoint_does_and_keeps_its_prompt(tmp_path, targets):
    base = save_tiny_model(tmp_path / "base", tie_word_embeddings=True, eos_token_id=0)
    checkpoint, out = tmp_path / "checkpoint", tmp_path / "served" / "model"
    adapted = save_adapter(base, checkpoint, 0, targets=targets)
    template = ChatTemplate(tiny_tokenizer("{{ note }}" + CHATML), template_options={"note": "Kept."})
    template.tokenizer.save_pretrained(checkpoint)
    (checkpoint / PROMPT_FILE).write_text(json.dumps({"system": "Be brief."}))
    expected = plain_logprobs(adapted, IDS)
    with adapted.disable_adapter():
        assert not torch.allclose(plain_logprobs(adapted, IDS), expected, atol=0.1)
    assert merge(checkpoint, "--out", out) == 0
    base.rename(tmp_path / "gone")
    merged = transformers.AutoModelForCausalLM.from_pretrained(out)
    torch.testing.assert_close(plain_logprobs(merged, IDS), expected, atol=1e-4, rtol=0)
    assert merged.generation_config.eos_token_id == [0, template.end_of_turn]
    chat = [{"role": "user", "content": "hi"}]
    assert (
        transformers.AutoTokenizer.from_pretrained(out).apply_chat_template(chat, tokenize=False)[:5]
        == "Kept."
    )
    assert prompt_of(str(out)).system == "Be brief."
    assert list(out.parent.iterdir()) == [out] and not list(out.glob("adapter*"))


def test_a_smaller_dtype_is_saved_on_request(tiny_model, tmp_path, capsys):
    save_adapter(tiny_model, tmp_path / "checkpoint", 0)
    (out := tmp_path / "empty").mkdir()
    assert merge(tmp_path / "checkpoint", "--out", out, "--dtype", "bfloat16", "--json") == 0
    assert json.loads(capsys.readouterr().out) == {"out": str(out)}
    assert transformers.AutoModelForCausalLM.from_pretrained(out).dtype == torch.bfloat16


def test_bad_input_is_refused_and_nothing_is_written(tiny_model, tmp_path, capsys):
    checkpoint, out = tmp_path / "checkpoint", tmp_path / "out"
    save_adapter(tiny_model, checkpoint, 0)
    (checkpoint / "adapter_model.safetensors").write_bytes(b"cut short")
    files = sorted(tmp_path.rglob("*"))
    for arguments, reason in [
        ((tmp_path / "missing", "--out", out), "no checkpoint folder"),
        ((tmp_path, "--out", out), "holds no model"),
        ((tiny_model, "--out", out), "serve it as it is"),
        ((checkpoint, "--out", checkpoint), "already there"),
        ((checkpoint, "--out", checkpoint / "adapter_config.json" / "out"), "cannot be used"),
        ((checkpoint, "--out", out, "--dtype", "bfloat"), "Did you mean 'bfloat16'"),
        ((checkpoint, "--out", out), "could not be loaded"),
    ]:
        assert merge(*arguments) == 2 and reason in capsys.readouterr().err
    assert sorted(tmp_path.rglob("*")) == files
