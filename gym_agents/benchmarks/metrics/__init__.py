"""A run's figures, worked out in one pass over its episodes, and their wording."""

from gym_agents.benchmarks.metrics.summary import Summary as Summary
from gym_agents.benchmarks.metrics.summary import summarise as summarise
from gym_agents.benchmarks.metrics.summary import summarise_run as summarise_run
from gym_agents.benchmarks.metrics.wording import describe_mean as describe_mean
from gym_agents.benchmarks.metrics.wording import describe_rate as describe_rate
from gym_agents.benchmarks.metrics.wording import describe_success as describe_success
from gym_agents.benchmarks.metrics.wording import headline as headline
from gym_agents.benchmarks.metrics.wording import seat_table as seat_table
