"""People's balances, and transfers between them that conserve money."""

from gym_agents.synthesis.draft import Draft, Row, by_id, plural
from gym_agents.synthesis.proposal import FINISH, Pick, Proposal, Step, inserted, updated
from gym_agents.worlds.spec import Column, Guard, Insert, Invariant, Parameter, Record, Tool, Update
from gym_agents.worlds.tasks import Answer

_TRANSFER_PHRASINGS = (
    "This is {name}. Please move ${amount:.2f} from my {source} {noun} to my {target} {noun}.",
    "Transfer ${amount:.2f} from {name}'s {source} {noun} to their {target} {noun}.",
    "{name} wants to top up their {target} {noun} with ${amount:.2f} from their {source} {noun}.",
)
_BALANCE_PHRASINGS = (
    "What is the balance of {name}'s {kind} {noun}?",
    "Hi, I'm {name}. How much is left in my {kind} {noun}?",
)


def add_ledger(draft: Draft) -> None:
    _Ledger(draft).add()


class _Ledger:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.rng = draft, draft.rng
        self.noun, self.table = draft.domain.ledger.noun, plural(draft.domain.ledger.noun)
        self.limit = self.rng.choice([None, 20_000, 50_000])
        self.by_owner: dict[str, list[Row]] = {}

    def add(self) -> None:
        draft, table = self.draft, self.table
        self._add_tables()
        draft.add_listing_by_person(self.noun, {"kind": "row.kind", "balance": "row.balance"})
        self._add_transfer_tool()
        draft.invariants += [
            Invariant(
                description="Money is conserved.",
                expression=f"sum(x.balance for x in {table})",
                kind="conserved",
            ),
            Invariant(
                description="No balance is negative.", expression=f"all(x.balance >= 0 for x in {table})"
            ),
        ]
        draft.proposers += [self._propose_transfer, self._propose_balance]

    def _add_tables(self) -> None:
        draft, noun, person = self.draft, self.noun, self.draft.domain.person
        for owner in draft.people:
            self.by_owner[owner["name"]] = [
                {
                    f"{person}_id": owner[f"{person}_id"],
                    "kind": kind,
                    "balance": self.rng.randint(2_000, 90_000),
                }
                for kind in self.rng.sample(draft.domain.ledger.names, self.rng.randint(2, 3))
            ]
        rows = [row for rows in self.by_owner.values() for row in rows]
        columns = [Column(name="kind", type="text"), Column(name="balance", type="money")]
        draft.add_table(noun, columns, rows, **{f"{person}_id": person})
        columns = [Column(name="amount", type="money"), Column(name="made_on", type="date")]
        draft.add_table("transfer", columns, [], **{f"from_{noun}_id": noun, f"to_{noun}_id": noun})

    def _add_transfer_tool(self) -> None:
        noun, table = self.noun, self.table
        (source_id, source), (target_id, target) = by_id(noun, "from_"), by_id(noun, "to_")
        guards = [
            Guard(require=f"{source_id.name} != {target_id.name}", message=f"The two {table} must differ."),
            Guard(require="amount > 0", message="The amount must be above zero."),
            Guard(require=f"amount <= {source.name}.balance", message="The balance is too low."),
        ]
        if self.limit:
            guards.append(
                Guard(require=f"amount <= {self.limit}", message=f"The limit is ${self.limit // 100}.")
            )
        record = {name: name for name in (source_id.name, target_id.name, "amount")} | {"made_on": "today()"}
        self.draft.tools.append(
            Tool(
                name="transfer_money",
                description=f"Move an amount, in dollars, from one {noun} to another.",
                parameters=(source_id, target_id, Parameter(name="amount", type="money")),
                finds=(source, target),
                guards=tuple(guards),
                effects=(
                    Update(table=table, where=source.where, values={"balance": "row.balance - amount"}),
                    Update(table=table, where=target.where, values={"balance": "row.balance + amount"}),
                    Insert(table="transfers", values=record, name="made"),
                ),
                result=Record(fields={"transfer_id": "made.transfer_id"}),
            )
        )

    def _propose_transfer(self) -> Proposal:
        noun, key = self.noun, f"{self.noun}_id"
        name = self.rng.choice(self.draft.people)["name"]
        source, target = self.rng.sample(self.by_owner[name], 2)
        cents = self.rng.randint(2, min(source["balance"], self.limit or 90_000) // 250) * 250
        request = self.draft.word(
            _TRANSFER_PHRASINGS,
            name=name,
            amount=cents / 100,
            source=source["kind"],
            target=target["kind"],
            noun=noun,
        )
        ends = {f"from_{key}": source, f"to_{key}": target}
        picks = {argument: Pick(0, key, {"kind": row["kind"]}) for argument, row in ends.items()}
        plan = [self._look_up(name), Step("transfer_money", {**picks, "amount": cents / 100}), FINISH]
        ids = {argument: row[key] for argument, row in ends.items()}
        changes = [
            updated(self.table, {key: source[key]}, balance=source["balance"] - cents),
            updated(self.table, {key: target[key]}, balance=target["balance"] + cents),
            inserted("transfers", "transfer_id", **ids, amount=cents, made_on=self.draft.today.isoformat()),
        ]
        return Proposal("transfer_money", request, name, plan, changes)

    def _propose_balance(self) -> Proposal:
        name = self.rng.choice(self.draft.people)["name"]
        row = self.rng.choice(self.by_owner[name])
        request = self.draft.word(_BALANCE_PHRASINGS, name=name, kind=row["kind"], noun=self.noun)
        plan = [self._look_up(name), Step("finish", {"answer": Pick(0, "balance", {"kind": row["kind"]})})]
        return Proposal(
            "ask_balance", request, name, plan, answer=Answer(type="money", value=row["balance"] / 100)
        )

    def _look_up(self, name: str) -> Step:
        return Step(f"find_{self.table}", {self.draft.domain.person: name})
