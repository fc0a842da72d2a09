"""Business patterns. Each has its rules in a module, and its wording in the YAML file of the same name."""

from collections.abc import Callable
from typing import Any

from gym_agents.synthesis.procedural.business import Business, Pattern
from gym_agents.synthesis.procedural.patterns.approval import Approval
from gym_agents.synthesis.procedural.patterns.billing import Billing
from gym_agents.synthesis.procedural.patterns.booking import Booking
from gym_agents.synthesis.procedural.patterns.hierarchy import Hierarchy
from gym_agents.synthesis.procedural.patterns.ledger import Ledger
from gym_agents.synthesis.procedural.patterns.loans import Loans
from gym_agents.synthesis.procedural.patterns.orders import Orders
from gym_agents.synthesis.procedural.patterns.shipment import Shipment
from gym_agents.synthesis.procedural.patterns.stock import Stock
from gym_agents.synthesis.procedural.patterns.subscription import Subscription
from gym_agents.synthesis.procedural.patterns.tickets import Tickets

# A pattern may link to those above it.
PATTERNS: dict[str, Callable[[Business, Any], Pattern]] = {
    "hierarchy": Hierarchy,
    "approval": Approval,
    "stock": Stock,
    "tickets": Tickets,
    "orders": Orders,
    "ledger": Ledger,
    "booking": Booking,
    "subscription": Subscription,
    "shipment": Shipment,
    "loans": Loans,
    "billing": Billing,
}
