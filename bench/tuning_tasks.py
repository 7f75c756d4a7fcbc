"""Small generated planning tasks, on which the search's constants are chosen."""

import random
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

from inputs import Files, below, deliveries

DOMAINS = Path(__file__).resolve().parent / "tuning/domains"
Objects = dict[str, list[str]]


def named(**counts: int) -> Objects:
    return {
        kind: [f"{kind}{n}" for n in range(count)] for kind, count in counts.items()
    }


def pick(items: list[str], dice: random.Random) -> str:
    return items[below(dice, len(items))]


def task(
    name: str, objects: Objects, facts: Iterable[str], goals: Iterable[str]
) -> Files:
    declared = "\n".join(
        f"{' '.join(names)} - {kind}" for kind, names in objects.items()
    )
    sections = {
        ":objects": declared,
        ":init": "\n".join(facts),
        ":goal": f"(and {' '.join(goals)})",
    }
    body = "\n".join(f"({keyword}\n{text})" for keyword, text in sections.items())
    path = DOMAINS / f"{name}.pddl"
    domain = path.read_text() if path.exists() else ""
    return {
        "domain.pddl": domain,
        "problem.pddl": f"(define (problem p) (:domain {name})\n{body})\n",
    }


def piles(items: list[str], count: int, bottom: str, dice: random.Random) -> list[str]:
    shuffled = sorted(items, key=lambda _: dice.random())
    facts = []
    for pile in (shuffled[first::count] for first in range(count)):
        facts += [f"(bare {pile[0]})", f"({bottom} {pile[-1]})"]
        facts += (f"(on {top} {under})" for top, under in pairwise(pile))
    return facts


def successive(names: list[str]) -> list[str]:
    return [f"(next {low} {high})" for low, high in pairwise(names)]


def towers(size: int, dice: random.Random) -> Files:
    """Few objects, of which the behaviour needs many."""
    objects = named(brick=size, crane=2)
    facts = piles(objects["brick"], 2, "grounded", dice) + [
        "(idle crane0)",
        "(idle crane1)",
    ]
    goals = [
        fact for fact in piles(objects["brick"], 2, "", dice) if fact.startswith("(on")
    ]
    return task("towers", objects, facts, goals)


def flights(size: int, dice: random.Random) -> Files:
    """Many ground actions that can stand in for each other."""
    objects = named(town=size // 2 + 2, level=4, plane=2, guest=size // 2)
    towns, guests = objects["town"], objects["guest"]
    facts = [f"(at {thing} {pick(towns, dice)})" for thing in objects["plane"] + guests]
    facts += successive(objects["level"]) + [f"(pump {town})" for town in towns[::2]]
    for plane in objects["plane"]:
        facts += [
            f"(fuel {plane} {pick(objects['level'], dice)})",
            f"(seats {plane} level2)",
        ]
    return task(
        "flights", objects, facts, (f"(at {one} {pick(towns, dice)})" for one in guests)
    )


def shelves(size: int, dice: random.Random) -> Files:
    """Actions with many parameters, whose grounding explodes if types or predicates go."""
    volumes = size // 2
    objects = named(book=3 * volumes, series=3, count=volumes + 2)
    books, facts = (
        objects["book"],
        successive(objects["count"]) + ["(hands count3)", "(spots count1)"],
    )
    for number, book in enumerate(books):
        facts += [
            f"(part {book} series{number % 3})",
            f"(volume {book} count{number // 3})",
        ]
    facts += piles(books[3:], 3, "bottom", dice) + [
        f"(last {book})" for book in books[:3]
    ]
    return task("shelves", objects, facts, (f"(last {book})" for book in books[-3:]))


def workshop(size: int, dice: random.Random) -> Files:
    """A large random domain, most of which the behaviour does not need."""
    objects = named(part=3, tool=2, bench=2)
    kinds = list(objects)
    arguments = [
        [pick(kinds, dice) for _ in range(below(dice, 3))] for _ in range(5 * size)
    ]

    def atom(predicate: int, term: Callable[[str], str]) -> str:
        return f"({' '.join([f'is{predicate}', *map(term, arguments[predicate])])})"

    def lifted(first: int, end: int) -> str:
        return atom(first + below(dice, end - first), lambda kind: f"?{kind}")

    def ground(predicate: int) -> str:
        return atom(predicate, lambda kind: pick(objects[kind], dice))

    lines = [
        f"(define (domain workshop) (:requirements :typing) (:types {' '.join(kinds)})"
    ]
    lines.append("(:predicates")
    for number, types in enumerate(arguments):
        lines.append(
            f"(is{number} {' '.join(f'?x{n} - {kind}' for n, kind in enumerate(types))})"
        )
    lines.append(")")
    for number in range(8 * size):
        made = size + number % (4 * size)
        needs = " ".join(lifted(0, made) for _ in range(1 + below(dice, 3)))
        effects = f"{lifted(made, made + 1)} {lifted(0, made)} (not {lifted(0, len(arguments))})"
        lines += [
            f"(:action work{number} :parameters ({' '.join(f'?{it} - {it}' for it in kinds)})",
            f":precondition (and {needs}) :effect (and {effects}))",
        ]
    facts = sorted({ground(predicate) for predicate in range(size) for _ in range(4)})
    goals = [ground(len(arguments) - 1 - below(dice, 2 * size)) for _ in range(3)]
    return task("workshop", objects, facts, goals) | {
        "domain.pddl": "\n".join(lines) + ")\n"
    }


KINDS = {
    kind.__name__: kind for kind in (deliveries, towers, flights, shelves, workshop)
}
