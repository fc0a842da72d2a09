"""Reads a loosely typed command, and says how to write one that fits no form."""

import re

from gym_agents.envs.household.generated.wording import TEMPLATES
from gym_agents.envs.household.state import Action, Verb

_LONGEST = 120
_LABEL = re.compile(r"(?<=\d) \([a-z, ]+\)")
_MARKUP = str.maketrans("", "", "\"'`*>()")
_PUT = re.compile(r"^(?:put|move) (.+?) (?:in/on|in|on|into|onto|to) ")
_FORMS = {
    verb: re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>\\D+\\d*)", form)) for verb, form in TEMPLATES.items()
}
_VERBS = list(dict.fromkeys(form.partition(" {")[0] for form in TEMPLATES.values()))
_SECOND_COMMAND = re.compile(rf"(?:\d| and| then)[,.;]? (?:{'|'.join(_VERBS)}|put)\b")
# Most are words that the game's own tasks and replies use, which a player is apt to repeat.
_MEANT = {
    "go": ("walk", "move to"),
    "close": ("shut",),
    "take": ("pick", "grab", "get", "hold"),
    "move": ("put", "place", "leave", "bring", "drop"),
    "clean": ("wash", "rinse"),
    "heat": ("warm",),
    "cool": ("chill",),
    "use": ("switch", "turn", "light"),
    "slice": ("cut",),
    "examine": ("look at", "look in", "search", "check"),
}


def tidy(command: str) -> str:
    """Forgive case, spacing, markup, "the", a full stop and a label such as "(hot)". `put` means `move`."""
    words = _LABEL.sub("", command.lower()).translate(_MARKUP).removesuffix(".").split()
    return _PUT.sub(r"move \1 to ", " ".join(word for word in words if word != "the")[:_LONGEST])


def readings(command: str) -> list[Action]:
    """List the actions that a tidy command has the form of, whether or not their names exist."""
    matches = {verb: form.fullmatch(command) for verb, form in _FORMS.items()}
    return [Action(verb, **found.groupdict()) for verb, found in matches.items() if found]


def advice(command: str) -> str:
    """Say how to write a tidy command that has no reading."""
    if _SECOND_COMMAND.search(command):
        return "Give one command a turn."
    first = command.partition(" ")[0]
    for word, others in _MEANT.items():
        if any(f"{command} ".startswith(f"{other} ") for other in others):
            first = word
    if verbs := [verb for verb, form in TEMPLATES.items() if form.partition(" ")[0] == first]:
        return written_as(*verbs)
    return f"That is not a command. Start with one of: {', '.join(_VERBS)}."


def written_as(*verbs: Verb) -> str:
    forms = " or ".join(TEMPLATES[verb] for verb in verbs)
    return f"Write it as: {forms}.".replace("{", "(").replace("}", ")")
