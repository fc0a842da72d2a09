"""Measures SearchQA-v0's index: recall on the HotpotQA sample, and speed on large generated corpora."""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from gym_agents.envs.search.cache import open_index
from gym_agents.envs.search.env import SearchQA

VOCABULARY = 1_000_000
COMMON_WORDS = 100
BATCH = 5000
TOP_K = 3

Query = tuple[str, str]
"""Its text, and the id of the paragraph that it was taken from."""


def measure_recall(folder: Path) -> None:
    corpus, questions = folder / "corpus.jsonl", folder / "hotpotqa_100.jsonl"
    rows = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()]
    index = open_index(corpus)
    for count in (3, 5, 10):
        found = [{each.id for each in index.search(row["question"], count)} for row in rows]
        shares = [
            statistics.fmean(name in ids for name in row["gold_doc_ids"])
            for row, ids in zip(rows, found, strict=True)
        ]
        print(f"question as the query, top {count}: {recall_of(shares)}")
    env, measures = SearchQA(corpus, questions, split="all", top_k=TOP_K), []
    for seed in range(len(rows)):
        _, info = env.reset(seed=seed)
        while "measures" not in info:
            info = env.step(env.oracle())[-1]
        measures.append(info["measures"])
    print(
        f"oracle's queries, top {TOP_K}: {recall_of([each['gold_recall'] for each in measures])}, "
        f"{statistics.fmean(each['searches'] for each in measures):.2f} searches a question, "
        f"answer seen in {sum(each['answer_seen'] for each in measures):.0f} of {len(rows)}"
    )


def recall_of(shares: list[float]) -> str:
    return (
        f"recall {statistics.fmean(shares):.1%}, all gold paragraphs for {shares.count(1) / len(shares):.0%}"
    )


def spelt(rank: int) -> str:
    """Give a word that is longer the rarer it is. The stemmer leaves these letters alone."""
    consonants, vowels, word = "bcfghjkmnprtvwxz", "aou", ""
    while rank >= 0:
        rank, syllable = divmod(rank, len(consonants) * len(vowels))
        word += consonants[syllable // len(vowels)] + vowels[syllable % len(vowels)]
        rank -= 1
    return f"{word}k"


def write_corpus(path: Path, size: int, count: int) -> dict[str, list[Query]]:
    """Words follow Zipf's law, and paragraphs have about 100 of them, as Search-R1's passages do."""
    rng = np.random.default_rng(0)
    words = np.array([spelt(rank) for rank in range(min(VOCABULARY, 10 * size))], dtype=object)
    sources = set(rng.choice(size, count, replace=False).tolist())
    queries: dict[str, list[Query]] = {"title": [], "question": [], "common words": []}

    def drawn(count: int, lowest: int = 0) -> Any:
        """The inverse of the distribution in which rank r has a weight of about 1 / r."""
        first, last = lowest + 0.6, len(words) + 0.6
        return words[(first * (last / first) ** rng.random(count) - 0.6).astype(int)]

    with path.open("w") as file:
        for start in range(0, size, BATCH):
            lengths = rng.lognormal(4.5, 0.45, min(BATCH, size - start)).astype(int) + 8
            texts = np.split(drawn(lengths.sum()), lengths.cumsum()[:-1])
            titles = drawn(2 * len(lengths), COMMON_WORDS).reshape(-1, 2)
            for number, (title, text) in enumerate(zip(map(" ".join, titles), texts, strict=True), start):
                contents = f'"{title}"\n{title} {" ".join(text.tolist())}.'
                file.write(json.dumps({"id": str(number), "contents": contents}) + "\n")
                if number in sources:
                    question = [*rng.choice(text, 8, replace=False), *drawn(8)]
                    common = rng.choice(words[: 10 * COMMON_WORDS], rng.integers(1, 5))
                    queries["title"].append((title, str(number)))
                    queries["question"].append((" ".join(question), str(number)))
                    queries["common words"].append((" ".join([*common, *words[:2]]), ""))
    return queries


def peak_memory() -> str:
    """On Linux `ru_maxrss` would count the parent's memory too."""
    if sys.platform == "linux":
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    else:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return f"peak memory {peak:,.0f} MB"


def measure_indexing(corpus: Path) -> None:
    started = time.perf_counter()
    disk = open_index(corpus).path.stat().st_size / 2**20
    print(f"  indexing {time.perf_counter() - started:.1f} s, {peak_memory()}, disk {disk:,.0f} MB")


def measure_search(corpus: Path, queries: dict[str, list[Query]], compared: int) -> None:
    started = time.perf_counter()
    index = open_index(corpus)
    print(f"  opening again {time.perf_counter() - started:.2f} s")
    for kind, listed in queries.items():
        results, times = timed(index.search, listed)
        line = f"  {kind:<13} p50 {np.percentile(times, 50):6.1f} ms  p99 {np.percentile(times, 99):6.1f} ms"
        if kind != "common words":
            hits = sum(source in ids for (_, source), ids in zip(listed, results, strict=True))
            line += f"  source in the top {TOP_K}: {hits / len(listed):.1%}"
        print(line)
    print(f"  searching: {peak_memory()}")
    exact, times = timed(index.search_exhaustively, queries["question"][:compared])
    bounded, _ = timed(index.search, queries["question"][:compared])
    shared = sum(len(first & second) for first, second in zip(exact, bounded, strict=True))
    print(
        f"  exhaustive BM25 on {len(exact)} questions: p50 {np.percentile(times, 50):.1f} ms, "
        f"{shared / sum(map(len, exact)):.0%} of its top {TOP_K} are found"
    )


def timed(
    search: Callable[[str, int], list[Any]], queries: list[Query]
) -> tuple[list[set[str]], list[float]]:
    results, milliseconds = [], []
    for text, _ in queries:
        started = time.perf_counter()
        results.append({each.id for each in search(text, TOP_K)})
        milliseconds.append(1000 * (time.perf_counter() - started))
    return results, milliseconds


def in_new_process(work: Callable[..., None], *arguments: Any) -> None:
    """So that each peak of memory is that of one job."""
    sys.stdout.flush()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(work, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with corpus.jsonl and hotpotqa_100.jsonl")
    parser.add_argument("--sizes", type=int, nargs="*", default=[100_000, 1_000_000], help="paragraphs")
    parser.add_argument("--queries", type=int, default=300, help="of each kind")
    parser.add_argument("--compared", type=int, default=10, help="questions also searched exhaustively")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GYM_AGENTS_CACHE"] = folder
        if settings.data:
            measure_recall(settings.data)
        for size in settings.sizes:
            corpus = Path(folder) / "corpus.jsonl"
            queries = write_corpus(corpus, size, min(settings.queries, size))
            print(f"{size:,} paragraphs, {corpus.stat().st_size / 2**20:,.0f} MB of JSONL")
            in_new_process(measure_indexing, corpus)
            in_new_process(measure_search, corpus, queries, settings.compared)


if __name__ == "__main__":
    main()
