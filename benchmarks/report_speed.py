"""How long a report of 10,000 episodes takes to write, load, filter and search, beside one of 1,000.

The episodes are the random agent's in Household-v0, copied under new ids with a word of their own to find.
"""

import argparse
import json
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import gym_agents
from gym_agents.benchmarks.metrics import summarise_run
from gym_agents.benchmarks.report import Result, write_report
from gym_agents.core.files import json_line
from gym_agents.envs.web.browser.finding import require_browser

# When each element appeared, counted from the start of the navigation.
TIMES_OF = """(selectors) => Promise.all(selectors.map(async (selector) => {
  while (!document.querySelector(selector)) await new Promise((done) => setTimeout(done, 5));
  return performance.now();
}))"""
# Sets a control, and waits until the frame that shows the result has been drawn.
TIMED_INPUT = """async ([id, value]) => {
  const started = performance.now(), control = document.getElementById(id);
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def writing(source: Path, folder: Path, count: int) -> dict[str, float]:
    episodes = [json.loads(line) for line in (source / "episodes.jsonl").read_bytes().splitlines()]
    folder.mkdir()
    with (folder / "episodes.jsonl").open("wb") as file:
        for number in range(count):
            episode = episodes[number % len(episodes)] | {"id": f"test-{number}#0", "group": f"test-{number}"}
            episode["turns"][-1]["reply"] = f"word{number}word"
            file.write(json_line(episode))
    results = [Result("random", summarise_run(source), folder)]
    started = time.process_time()
    write_report(folder / "report.html", "Speed", {}, results)
    seconds = time.process_time() - started
    tracemalloc.start()
    write_report(folder / "report.html", "Speed", {}, results)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "episodes.jsonl, MB": (folder / "episodes.jsonl").stat().st_size / 1e6,
        "report.html, MB": (folder / "report.html").stat().st_size / 1e6,
        "Writing, CPU ms an episode": 1000 * seconds / count,
        "Writing, peak MB": peak / 1e6,
    }


def reading(page: Page, folder: Path, count: int) -> dict[str, float]:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        """Give the CPU time of the page's thread so far."""
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    def timed(label: str, control: str, value: str) -> dict[str, float]:
        times, used = [], []
        for _ in range(3):
            page.evaluate(TIMED_INPUT, [control, ""])
            before = busy()
            times.append(page.evaluate(TIMED_INPUT, [control, value]))
            used.append(busy() - before)
        return {f"{label}, ms": statistics.median(times), f"{label}, CPU ms": statistics.median(used)}

    page.set_default_timeout(300_000)
    page.goto((folder / "report.html").as_uri(), wait_until="commit")
    first, loaded = page.evaluate(TIMES_OF, ["#episode h3", "[aria-busy=false]"])
    figures = {"First episode shown, ms": first, "All loaded, ms": loaded, "All loaded, CPU ms": busy()}
    assert page.inner_text("#count").endswith(f"{count:,} episodes")
    figures |= timed("Filter by outcome", "outcome", "failed")
    page.evaluate(TIMED_INPUT, ["outcome", ""])
    figures |= timed("Search all text", "search", f"WORD{count - 1}word")
    assert page.inner_text("#count") == "1 episode"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="Household-v0")
    parser.add_argument("--episodes", type=int, default=10_000)
    arguments = parser.parse_args()
    counts, columns = (arguments.episodes // 10, arguments.episodes), []
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        summary = gym_agents.evaluate(arguments.env, "random", source, tasks=50)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=require_browser())
            for count in counts:
                folder = Path(scratch) / str(count)
                with browser.new_page() as page:
                    columns.append(writing(source, folder, count) | reading(page, folder, count))
    print(f"{arguments.env}, {summary.mean_turns:.0f} turns an episode")
    print(f"{'Episodes':<28}{counts[0]:>10,}{counts[1]:>10,}")
    for name, few in columns[0].items():
        print(f"{name:<28}{few:>10.2f}{columns[1][name]:>10.2f}{columns[1][name] / few:>8.1f}x")


if __name__ == "__main__":
    main()
