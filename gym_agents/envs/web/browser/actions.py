"""Reads an agent's browser action. Nothing in it is ever run as code."""

import json
import re
from dataclasses import dataclass

from gym_agents.core.errors import InvalidAction, unknown_name

MAX_ACTION_CHARACTERS = 4000

ACTION_HELP = """\
You are using a web browser. A page is shown as a tree, and each element that you can act on has a number.
Reply with one action:
click[N]
type[N][text]  replaces what the field holds
select[N][option]  in a list that takes several: select[N][one | another]
check[N] or uncheck[N]
hover[N]
press[key]  such as Enter, Tab, ArrowDown or Control+a; press[N][key] first moves to the element
scroll[down] or scroll[up]  shows more of a long page; scroll[N][down] scrolls one element
goto[address]
back
wait
answer[text]  ends the task"""

_FORMS = {
    "click": "click[N]",
    "type": "type[N][text]",
    "select": "select[N][option]",
    "check": "check[N]",
    "uncheck": "uncheck[N]",
    "hover": "hover[N]",
    "press": "press[key]",
    "scroll": "scroll[down]",
    "goto": "goto[address]",
    "back": "back",
    "wait": "wait",
    "answer": "answer[text]",
}
_OTHER_NAMES = {
    "fill": "type",
    "select_option": "select",
    "go_back": "back",
    "stop": "answer",
    "noop": "wait",
}
_DIRECTIONS = ("down", "up", "bottom", "top")
_KEYS = (
    "Enter Tab Escape Backspace Delete Space Home End PageUp PageDown ArrowUp ArrowDown ArrowLeft ArrowRight"
)
_KEY_NAMES = {key.lower().removeprefix(prefix): key for key in _KEYS.split() for prefix in ("", "arrow")}
_KEY_NAMES |= {"esc": "Escape", "return": "Enter"}
_MODIFIERS = {"control": "Control", "ctrl": "Control", "shift": "Shift", "alt": "Alt", "meta": "Meta"}

_VERB = re.compile(r"(?:action:\s*)?(?:go[ _](to|back)\b|([a-z_]+))\s*", re.IGNORECASE)
_NUMBER = re.compile(r"""\[\s*([0-9]{1,7})\s*\]|["']([0-9]{1,7})["']|([0-9]{1,7})(?=[\s,]|$)""")
_UNTYPABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    number: int | None = None
    text: str | None = None

    def __str__(self) -> str:
        return self.verb + "".join(f"[{part}]" for part in (self.number, self.text) if part is not None)


def parse_action(reply: str) -> Action:
    """Read `type[3][hello]`, and also `type [3] [hello]`, `type 3 "hello"` and `type(3, "hello")`."""
    reply = reply.strip().replace("\r\n", "\n")
    if len(reply) > MAX_ACTION_CHARACTERS:
        raise InvalidAction(f"An action may have {MAX_ACTION_CHARACTERS:,} characters.")
    if reply.startswith("`"):
        reply = re.sub(r"^```[a-z]*\n(?=\s*[^`\s])", "", reply).strip("`").strip()
    if not (found := _VERB.match(reply)):
        raise InvalidAction(f"Reply with one action: {', '.join(_FORMS.values())}.")
    verb = (found[1] or found[2]).lower()
    verb = "goto" if found[1] and verb == "to" else _OTHER_NAMES.get(verb, verb)
    if verb not in _FORMS:
        raise InvalidAction(unknown_name("action", verb, _FORMS))
    number, text = _arguments(verb, reply[found.end() :])
    needs_number, needs_text = "[N]" in _FORMS[verb], "[" in _FORMS[verb].replace("[N]", "")
    if (needs_number and number is None) or needs_text != (text is not None):
        raise InvalidAction(f"Write it as {_FORMS[verb]}, and give one action a turn.")
    if text is not None and _UNTYPABLE.search(text):
        raise InvalidAction("The text has a character that cannot be typed.")
    if verb == "press":
        text = _key(text or "")
    elif verb == "scroll" and (text := (text or "").strip().lower()) not in _DIRECTIONS:
        raise InvalidAction(unknown_name("direction", text, _DIRECTIONS))
    return Action(verb, number, text)


def _arguments(verb: str, rest: str) -> tuple[int | None, str | None]:
    if rest.startswith("(") and rest.endswith(")"):
        rest = rest[1:-1].strip()
    number = None
    if verb not in ("goto", "answer", "back", "wait") and (found := _NUMBER.match(rest)):
        after = rest[found.end() :].lstrip().removeprefix(",").lstrip()
        # In press[5], the digit is the key.
        if after or verb != "press":
            number, rest = int(found[1] or found[2] or found[3]), after
    if not rest or (rest == "[]" and verb in ("back", "wait")):
        return number, None
    if rest[0] == "[":
        is_followed = re.search(rf"\][\s,;]+({'|'.join(_FORMS)}) ?\[", rest)
        if rest[-1] != "]" or is_followed:
            raise InvalidAction(f"Write it as {_FORMS[verb]}, and give one action a turn.")
        return number, rest[1:-1]
    if len(rest) > 1 and rest[0] == rest[-1] and rest[0] in "\"'":
        try:
            return number, str(json.loads(rest, strict=False))
        except ValueError:
            return number, rest[1:-1]
    return number, rest


def _key(text: str) -> str:
    *held, key = re.split(r"\+(?=.)", text.strip() or "Space")
    for name in held:
        if name.lower() not in _MODIFIERS:
            raise InvalidAction(unknown_name("modifier", name, set(_MODIFIERS.values())))
    held = list(dict.fromkeys(_MODIFIERS[name.lower()] for name in held))
    if not (len(key) == 1 and "!" <= key <= "~"):
        if key.lower() not in _KEY_NAMES:
            raise InvalidAction(unknown_name("key", key, _KEYS.split()))
        key = _KEY_NAMES[key.lower()]
    # All contexts of a browser have one clipboard, which would carry text from episode to episode.
    if key in ("v", "V") and {"Control", "Meta"} & set(held):
        raise InvalidAction("There is no clipboard. Use type[N][text].")
    return "+".join([*held, key])
