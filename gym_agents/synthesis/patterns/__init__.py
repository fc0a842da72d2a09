"""Business patterns. Each adds its tables, rows, tools, invariants and kinds of task to a draft."""

from collections.abc import Callable

from gym_agents.synthesis.draft import Draft
from gym_agents.synthesis.patterns.booking import add_booking
from gym_agents.synthesis.patterns.ledger import add_ledger
from gym_agents.synthesis.patterns.life_cycle import add_life_cycle
from gym_agents.synthesis.patterns.stock import add_stock

PATTERNS: dict[str, Callable[[Draft], None]] = {
    "life_cycle": add_life_cycle,
    "ledger": add_ledger,
    "booking": add_booking,
    "stock": add_stock,
}
