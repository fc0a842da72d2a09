"""`report.html` and `view`: one self-contained page of results, curves and episodes."""

from gym_agents.benchmarks.report.page import write_report as write_report
from gym_agents.benchmarks.report.results import Result as Result
