#!/usr/bin/env python3
"""Writes a generated input of a given size into the current folder."""

import argparse
import random
from collections.abc import Callable, Iterator
from pathlib import Path

Files = dict[str, str]

DOMAIN = """\
(define (domain deliveries)
  (:requirements :strips :typing)
  (:types place movable - object van parcel - movable)
  (:predicates (road ?from ?to - place) (at ?thing - movable ?place - place)
               (holds ?van - van ?parcel - parcel) (empty ?van - van))
  (:action drive
    :parameters (?van - van ?from ?to - place)
    :precondition (and (at ?van ?from) (road ?from ?to))
    :effect (and (not (at ?van ?from)) (at ?van ?to)))
  (:action load
    :parameters (?van - van ?parcel - parcel ?place - place)
    :precondition (and (at ?van ?place) (at ?parcel ?place) (empty ?van))
    :effect (and (not (at ?parcel ?place)) (not (empty ?van)) (holds ?van ?parcel)))
  (:action unload
    :parameters (?van - van ?parcel - parcel ?place - place)
    :precondition (and (at ?van ?place) (holds ?van ?parcel))
    :effect (and (not (holds ?van ?parcel)) (empty ?van) (at ?parcel ?place))))
"""


def below(dice: random.Random, bound: int) -> int:
    """Of all its methods, Python keeps only `random` the same between versions."""
    return int(dice.random() * bound)


def deliveries(places: int, dice: random.Random) -> Files:
    """A PDDL task: vans carry parcels round a ring of places with shortcuts."""
    kinds = {"place": places, "van": places // 5 + 1, "parcel": places // 2 + 1}
    names = {kind: [f"{kind}{n}" for n in range(kinds[kind])] for kind in kinds}

    def somewhere(thing: str) -> str:
        return f"(at {thing} place{below(dice, places)})"

    facts = [f"(empty {van})" for van in names["van"]]
    facts += map(somewhere, names["van"] + names["parcel"])
    for here in range(places):
        ends = {(here + 1) % places, (here - 1) % places, below(dice, places)} - {here}
        facts += (f"(road place{here} place{there})" for there in sorted(ends))
    objects = [f"{name} - {kind}" for kind in kinds for name in names[kind]]
    goals = map(somewhere, names["parcel"])
    lines = [
        "(define (problem round) (:domain deliveries)",
        *("(:objects", *objects, ")"),
        *("(:init", *facts, ")"),
        *("(:goal (and", *goals, ")))\n"),
    ]
    return {"domain.pddl": DOMAIN, "problem.pddl": "\n".join(lines)}


def dials(operators: int, dice: random.Random) -> Files:
    """A SAS+ task: each operator turns one dial while another is in some position."""
    count, positions = operators // 100 + 2, 8

    def lines() -> Iterator[object]:
        yield from ("begin_version", 3, "end_version", "begin_metric", 0, "end_metric")
        yield count
        for dial in range(count):
            yield from ("begin_variable", f"var{dial}", -1, positions)
            yield from (f"Atom shows(dial{dial}, p{n})" for n in range(positions))
            yield "end_variable"
        yield from (0, "begin_state", *[0] * count, "end_state")
        yield from ("begin_goal", count, *(f"{n} 1" for n in range(count)), "end_goal")
        yield operators
        for number in range(operators):
            dial, start = number % count, below(dice, positions)
            other = (dial + 1 + below(dice, count - 1)) % count
            end = (start + 1 + below(dice, positions - 1)) % positions
            yield from ("begin_operator", f"turn dial{dial} way{number}")
            yield from (1, f"{other} {below(dice, positions)}")
            yield from (1, f"0 {dial} {start} {end}", 1, "end_operator")
        yield 0

    return {"task.sas": "".join(f"{line}\n" for line in lines())}


def needles(lines: int, dice: random.Random) -> Files:
    """Lines of 50 bytes, of which one in 50 starts with "needle"."""
    needed = sorted(range(lines), key=lambda _: dice.random())[: lines // 50]
    words = dict.fromkeys(range(lines), "straw") | dict.fromkeys(needed, "needle")
    text = "".join(f"{word} {n} ".ljust(49, ".") + "\n" for n, word in words.items())
    return {"haystack.txt": text}


def program(functions: int, dice: random.Random) -> Files:
    """A Python module in which one function compares with `is` and a number."""
    odd = below(dice, functions)
    parts = (
        f"def rule{number}(items, limit={below(dice, 90)}):\n"
        f"    total = {below(dice, 9)}\n"
        "    for item in items:\n"
        f"        if len(item) {'is' if number == odd else '=='} {below(dice, 9)}:\n"
        f"            total += rule{below(dice, functions)}(item[1:], limit - 1)\n"
        f"    return min(total, limit) * {below(dice, 9)}\n"
        for number in range(functions)
    )
    return {"rules.py": "\n\n".join(parts)}


Kind = Callable[[int, random.Random], Files]
KINDS: dict[str, Kind] = {
    kind.__name__: kind for kind in (deliveries, dials, needles, program)
}


def write(kind: Kind, size: int, folder: Path) -> list[Path]:
    files = kind(size, random.Random(1))
    for name, text in files.items():
        (folder / name).write_text(text)
    return [folder / name for name in files]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("size", type=int, help="places, operators, lines or functions")
    options = parser.parse_args()
    write(KINDS[options.kind], options.size, Path())
