"""The oracle is told the answer and the gold paragraphs, but searches only with words that it has seen."""

from collections.abc import Iterator, Sequence

from gym_agents.envs.search.corpus import Paragraph
from gym_agents.envs.search.index import words_of
from gym_agents.envs.search.questions import Question
from gym_agents.envs.search.scoring import normalised
from gym_agents.envs.search.tags import inert

MAX_QUERY = 1000

_FEW_WORDS = 6


def is_found(gold: Paragraph, seen: Sequence[Paragraph]) -> bool:
    """A gold paragraph is known by its id, or if it has none by its title."""
    return any(each.id == gold.id if gold.id else each.title == inert(gold.title) for each in seen)


def has_answer(question: Question, seen: Sequence[Paragraph]) -> bool:
    texts = [f" {normalised(f'{each.title} {each.text}')} " for each in seen]
    return any(f" {normalised(answer)} " in text for answer in question.answers for text in texts)


def next_hop(question: Question, seen: Sequence[Paragraph]) -> str | None:
    """Name the first entity of a generated question that is still unread. The one before it names it."""
    titles = {each.title for each in seen}
    return next((title for title in question.gold_titles if title not in titles), None)


def next_query(
    question: Question, gold: Sequence[Paragraph], seen: Sequence[Paragraph], asked: Sequence[str]
) -> str | None:
    """Search for the question, and then for each gold paragraph that is still missing."""
    queries = (inert(query)[:MAX_QUERY].strip() for query in _queries(question, gold, seen))
    return next((query for query in queries if words_of(query) and query not in asked), None)


def _queries(question: Question, gold: Sequence[Paragraph], seen: Sequence[Paragraph]) -> Iterator[str]:
    missing = [each for each in gold if not is_found(each, seen)]
    if missing or not (gold or has_answer(question, seen)):
        yield question.text
    read = " ".join([question.text, *(f"{each.title} {each.text}" for each in seen)])
    known = {word.lower() for word in words_of(read)}

    def known_words(text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_of(text)) if word.lower() in known]

    for paragraph in missing:
        yield " ".join(known_words(paragraph.title))
    for paragraph in missing:
        # Names and long words are the likeliest to be rare.
        ranked = sorted(known_words(paragraph.text), key=lambda word: (word.islower(), -len(word)))
        for count in (_FEW_WORDS, 4 * _FEW_WORDS):
            yield " ".join(known_words(" ".join([paragraph.title, *ranked[:count]])))
