"""The customers, members or guests: how they say who they are, and their contact details."""

from gym_agents.synthesis.plans import Pick, Step, answer_with
from gym_agents.synthesis.procedural.business import Business, Pattern, described, guard
from gym_agents.synthesis.procedural.entity import Row
from gym_agents.synthesis.procedural.errands import Caller, Errand, Named
from gym_agents.synthesis.procedural.vocabulary import load_names
from gym_agents.worlds.script import Fact
from gym_agents.worlds.tasks import Answer

_NAMESAKES = 0.2
_GREETINGS = (
    "Hi, this is {}.",
    "Hello, my name is {}.",
    "Good morning, I'm {}.",
    "This is {}.",
    "Hi there, I'm {}.",
)


class People(Pattern):
    def __init__(self, business: Business) -> None:
        super().__init__(business)
        rows: list[Row] = []
        for number in range(business.headcount):
            is_namesake = number % 2 and self.maybe(_NAMESAKES)
            name = rows[-1]["name"] if is_namesake else business.new_name()
            cities = [city for city in load_names().cities if not rows or city != rows[-1]["city"]]
            details = {
                "city": self.rng.choice(cities),
                "email": self._email(name, number),
                "phone": self._phone(),
            }
            rows.append({"name": name, **details, "has_namesake": is_namesake})
            if is_namesake:
                rows[-2]["has_namesake"] = True
        columns = dict.fromkeys(("name", "city", "email", "phone"), "text")
        self.entity = self.draft.add_table(business.domain.person, rows, columns, noted=True)
        self._add_tools()
        self.errands += [self._change_phone, self._ask_phone]

    def caller(self) -> Caller:
        entity, row = self.entity, self.rng.choice(self.entity.rows)
        name, more = row["name"], ""
        found: Pick | int
        if self.maybe(0.25):
            found, more = row["id"], f" My {entity.noun} ID is {row['id']}."
        elif self._by_email and self.maybe(0.3):
            found = Step(self._by_email, {"email": row["email"]})[entity.key]
            more = f" You have me on file under {row['email']}."
        else:
            other = self.other(row)
            found, name = other.id, other.words
        cues = ("your name", "name", "who", "identify", "verify", "email", "city", "ID")
        identity = Fact(text=f"I'm {name}.{more}", cues=cues)
        return Caller(self.rng.choice(_GREETINGS).format(name) + more, row, found, identity)

    def other(self, row: Row) -> Named:
        """Refer to someone by name, and by city if need be."""
        found = Step(self._by_name, {"name": row["name"]}).where()
        if row["has_namesake"]:
            return described(
                self.entity, row, found.where(city=row["city"]), f"{row['name']} from {row['city']}"
            )
        return described(self.entity, row, found, row["name"])

    def _email(self, name: str, number: int) -> str:
        first, last = name.lower().split()
        local = self.rng.choice([f"{first}.{last}", f"{first[0]}{last}", f"{last}.{first[0]}"])
        return f"{local}{number + 10}@example.{self.rng.choice(['com', 'org', 'net'])}"

    def _phone(self) -> str:
        return f"{self.rng.randint(201, 989)}-555-01{self.rng.randrange(100):02}"

    def _add_tools(self) -> None:
        draft, entity, verbs = self.draft, self.entity, self.verbs
        self._by_name = draft.add_listing(
            f"{verbs['find']}_{entity.table}",
            f"List the {entity.nouns} whose name contains a text.",
            entity,
            takes={"name": "text"},
            where="contains(row.name, name)",
            shows=["name", "city"],
            page_size=10,
        )
        self._by_email = self.maybe() and draft.add_listing(
            f"{verbs['find']}_{entity.name}_by_email",
            f"Find the {entity.noun} with an email address.",
            entity,
            takes={"email": "text"},
            where="same(row.email, email)",
            shows=["name", "city"],
        )
        details = {name: f"{entity.name}.{name}" for name in ("name", "city", "email", "phone")}
        self._get = draft.add_tool(
            f"get_{entity.name}", f"Show {entity.one}'s contact details.", entity, gives=details
        )
        self._set_phone = draft.add_tool(
            f"{verbs['set']}_phone",
            f"Change {entity.one}'s phone number, written like 212-555-0100.",
            entity,
            takes={"phone": "text"},
            guards=[guard("length(phone) == 12", "Write the number like 212-555-0100.")],
            effects=[entity.update(phone="phone")],
        )
        if self.maybe(0.4):
            is_free = f"not any(same(p.email, email) for p in {entity.table})"
            self._set_email = draft.add_tool(
                f"{verbs['set']}_email",
                f"Change {entity.one}'s email address.",
                entity,
                takes={"email": "text"},
                guards=[
                    guard("contains(email, '@')", "That is not an email address."),
                    guard(is_free, "That address is already in use."),
                ],
                effects=[entity.update(email="email")],
            )
            self.errands.append(self._change_email)

    def _change_phone(self, caller: Caller) -> Errand:
        phone = self._phone()
        step = Step(self._set_phone, {self.entity.key: caller.id, "phone": phone})
        changes = [self.entity.changed(caller.row, phone=phone)]
        return Errand("phone", {"phone": phone}, [step], changes, at_first={"phone": self._phone()})

    def _change_email(self, caller: Caller) -> Errand:
        email = caller.row["name"].lower().replace(" ", "_") + "@mail.example.com"
        step = Step(self._set_email, {self.entity.key: caller.id, "email": email})
        return Errand("email", {"email": email}, [step], [self.entity.changed(caller.row, email=email)])

    def _ask_phone(self, caller: Caller) -> Errand:
        step = answer_with(Step(self._get, {self.entity.key: caller.id})["phone"])
        return Errand("ask_phone", {}, [step], answer=Answer(type="text", value=caller.row["phone"]))
