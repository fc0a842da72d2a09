"""`Bargaining-Buyer-v0` and `Bargaining-Seller-v0`: one seat as a Gymnasium environment."""

from typing import Any, Literal

from gym_agents.core.one_seat import OneSeat, Opponent


class Buyer(OneSeat):
    """`opponent` is a strategy's name, or a function that plays the seller. By default the pool decides."""

    blocking = False

    def __init__(
        self, opponent: Opponent | None = None, seat: Literal["buyer"] = "buyer", **forwarded: Any
    ) -> None:
        super().__init__("Bargaining-v0", seat, opponent, **forwarded)


class Seller(OneSeat):
    """`opponent` is a strategy's name, or a function that plays the buyer. By default the pool decides."""

    blocking = False

    def __init__(
        self, opponent: Opponent | None = None, seat: Literal["seller"] = "seller", **forwarded: Any
    ) -> None:
        super().__init__("Bargaining-v0", seat, opponent, **forwarded)
