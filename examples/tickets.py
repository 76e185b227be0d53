"""Make up a bicycle shop's support tickets for the tutorial, and stand in for their labeller.

python tickets.py first-week      writes tickets.csv, a pile with no labels
python tickets.py answer FILE     fills the empty labels of a file that `ownwords suggest` wrote
python tickets.py second-week     writes new.csv, adds the same tickets to tickets.csv, and writes
                                  checked.csv: other tickets of that week, with their labels

The tickets are put together from the sentences in tickets.toml, so they are far more regular than
real ones. Scores on them say nothing about real text.
"""

import argparse
import csv
import random
import tomllib
from pathlib import Path
from typing import NamedTuple

SENTENCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FIRST_WEEK = {"delivery": 30, "billing": 22, "returns": 18, "faults": 18, "account": 12}
SECOND_WEEK = {**FIRST_WEEK, "gift cards": 18}  # The shop has started to sell them.


class Ticket(NamedTuple):
    id: int
    text: str
    label: str


def make_text(label: str, chance: random.Random) -> str:
    """Write one ticket. Some are vague, and some also touch on another subject."""
    own, common = SENTENCES["classes"][label], SENTENCES["common"]
    other = SENTENCES["classes"][chance.choice(list(FIRST_WEEK))]
    if chance.random() < 0.1:
        body = chance.sample(common["vague"], 2)
    else:
        body = chance.sample(own["problems"], chance.choice([1, 1, 2]))
        if chance.random() < 0.15:
            body.append(chance.choice(other["problems"]))
        chance.shuffle(body)
        body.append(chance.choice(own["requests"] + common["requests"]))
    parts = [chance.choice(common["openings"]), *body, chance.choice(common["closings"])]
    fillers = {name: chance.choice(words) for name, words in SENTENCES["fillers"].items()}
    text = " ".join(filter(None, parts))
    return text.format(order=chance.randrange(10_000, 99_999), **fillers)


def make_week(shares: dict[str, int], ids: range) -> list[Ticket]:
    chance = random.Random(ids.start)
    labels = chance.choices(list(shares), list(shares.values()), k=len(ids))
    return [
        Ticket(i, make_text(label, chance), label) for i, label in zip(ids, labels, strict=True)
    ]


def first_week() -> list[Ticket]:
    return make_week(FIRST_WEEK, range(1, 2001))


def second_week() -> list[Ticket]:
    return make_week(SECOND_WEEK, range(2001, 3001))


def checked() -> list[Ticket]:
    return make_week(SECOND_WEEK, range(3001, 3301))


def write(name: str, tickets: list[Ticket], columns: tuple[str, ...] = ("id", "text")) -> None:
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(ticket._asdict() for ticket in tickets)
    print(f"Wrote {len(tickets):,} tickets to {name}.")


def answer(path: Path) -> None:
    """Give each row without a label the class that its ticket was made from."""
    labels = {str(ticket.id): ticket.label for ticket in first_week() + second_week()}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    empty = [row for row in rows if not row["label"]]
    for row in empty:
        row["label"] = labels[row["id"]]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Labelled {len(empty):,} tickets in {path}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("first-week")
    steps.add_parser("answer").add_argument("file", type=Path)
    steps.add_parser("second-week")
    given = parser.parse_args()
    if given.step == "first-week":
        write("tickets.csv", first_week())
    elif given.step == "answer":
        answer(given.file)
    else:
        write("new.csv", second_week())
        write("tickets.csv", first_week() + second_week())
        write("checked.csv", checked(), Ticket._fields)


if __name__ == "__main__":
    main()
