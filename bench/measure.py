#!/usr/bin/env python3
"""Measures Panga alone: speed-up, cost an evaluation, throughput, large inputs."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from harness import cases, pool, python_package, rate, reducers, scale, speed_up
from harness.reducers import Panga
from harness.terminal import positive, run_main


def run_speed_up(panga: Panga, options: argparse.Namespace) -> None:
    chosen = [case for word in options.cases for case in cases.find(word)]
    if not chosen:
        chosen = cases.find("needles")
        panga = replace(panga, options=[*panga.options, "--generators=remove-lines"])
    context: AbstractContextManager[pool.Pool] = nullcontext(pool.NO_POOL)
    if options.broker:
        # The workers are told what they may read, so it must be installed by then.
        for case in chosen:
            case.variables()
        folders = [case.folder for case in chosen]
        context = pool.started(
            panga.binary, options.workers, max(options.jobs), folders
        )
    with context as on:
        for case in chosen:
            speed_up.measure(
                panga, case, on, options.jobs, options.sleep, options.estimate_one_job
            )


def run_overhead(panga: Panga, options: argparse.Namespace) -> None:
    rate.overhead(panga, options.kilobytes, options.rounds)


def run_throughput(panga: Panga, options: argparse.Namespace) -> None:
    panga = replace(panga, jobs=options.jobs)
    with pool.started(panga.binary, options.workers, options.jobs) as on:
        rate.throughput(panga, on, options.kilobytes, options.rounds)


def run_scale(panga: Panga, options: argparse.Namespace) -> None:
    megabytes = {format: getattr(options, format) for format in scale.KINDS}
    scale.measure(
        replace(panga, jobs=options.jobs), megabytes, options.seconds, options.sleep
    )


def run_python(panga: Panga, options: argparse.Namespace) -> None:
    chosen = [case for word in options.cases for case in cases.find(word)]
    python_package.measure(panga.binary, chosen, options.rounds)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def command(name: str, run: object, about: str) -> argparse.ArgumentParser:
        shows_defaults = argparse.ArgumentDefaultsHelpFormatter
        sub = commands.add_parser(name, help=about, formatter_class=shows_defaults)
        sub.set_defaults(run=run)
        reducers.add_panga_arguments(sub)
        return sub

    speed = command("speed-up", run_speed_up, "many jobs against one")
    add = speed.add_argument
    add("cases", nargs="*", help="without any: needles, by remove-lines alone")
    add("--sleep", type=float, default=1, help="seconds added to each evaluation")
    add("--jobs", type=positive, nargs="+", default=[16, 64], help="the counts to try")
    add("--broker", action="store_true", help="run those through RabbitMQ")
    add(
        "--estimate-one-job",
        action="store_true",
        help="run one job without the sleep, and add it for each call",
    )

    overhead = command("overhead", run_overhead, "Panga's own cost an evaluation")
    throughput = command("throughput", run_throughput, "evaluations through RabbitMQ")
    throughput.add_argument(
        "--jobs", type=positive, default=8, help="and as many slots"
    )
    for sub in (overhead, throughput):
        sub.add_argument("--kilobytes", type=positive, default=100, help="input size")
        sub.add_argument("--rounds", type=positive, default=3, help="repetitions")
    for sub in (speed, throughput):
        sub.add_argument("--workers", type=positive, default=2, help="share the slots")

    add = command(
        "scale", run_scale, "start-up and memory on large inputs"
    ).add_argument
    add("--sas", type=float, nargs="*", default=[5, 50], help="sizes in MB")
    add("--pddl", type=float, nargs="*", default=[2, 20], help="sizes in MB")
    add("--cpp", type=float, nargs="*", default=[0.5, 5], help="sizes in MB")
    add("--json", type=float, nargs="*", default=[2, 20], help="sizes in MB")
    add("--jobs", type=positive, default=64, help="evaluations at once")
    add("--seconds", type=float, default=45, help="how long each run is watched")
    add("--sleep", type=float, default=12, help="seconds that an evaluation takes")

    add = command("python", run_python, "the Python package's own cost").add_argument
    add("cases", nargs="*", default=["deliveries-sas"], help="planning cases")
    add("--rounds", type=positive, default=3, help="repetitions")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    options.run(reducers.chosen_panga(options), options)


if __name__ == "__main__":
    run_main(main)
