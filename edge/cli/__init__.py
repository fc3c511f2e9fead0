"""The `hemlight` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from hemlight.cli.output import Status, print_error, print_json
from hemlight.errors import HemlightError

COMMANDS = {
    "measure": ("hemlight.cli.measure", "measure garments in photos"),
    "train": ("hemlight.training.command", "teach a type of garment, or the smoothness scale"),
    "label": ("hemlight.training.label.command", "label, tape or grade a data set, on a page"),
    "evaluate": ("hemlight.training.evaluate.command", "report how well a model does"),
    "pair": ("hemlight.training.boxes.pair", "let this workstation push to a box, and pull"),
    "pull": ("hemlight.training.boxes.pull", "fetch boxes' pictures and records"),
    "push": ("hemlight.training.boxes.push", "send a bundle to boxes, or have them go back"),
    "boxes": ("hemlight.training.boxes.status", "show what each paired box has in service"),
    "grade": ("hemlight.cli.grade", "grade the smoothness of cloth under raking light"),
    "anchor": ("hemlight.cli.anchor", "tie the smoothness scale to your six replicas"),
    "flat-field": ("hemlight.cli.flat_field", "record how each raking light spreads"),
    "calibrate": ("hemlight.cli.calibrate", "find the lens and the table from views of a board"),
    "board": ("hemlight.cli.board", "make a calibration board to print"),
    "chart": ("hemlight.cli.chart", "show how a size chart is read"),
    "demo": ("hemlight.cli.demo", "watch the box at work on a simulated line"),
    "run": ("hemlight.cli.run", "be the box, on a Raspberry Pi"),
    "style": ("hemlight.cli.style", "give a box or a bundle a style, from its size chart"),
    "report": ("hemlight.cli.report", "write a lot's report, or its rows"),
    "doctor": ("hemlight.cli.doctor", "test each part of a box"),
    "benchmark": ("hemlight.cli.benchmark", "time a box, and weigh its memory"),
    "trust": ("hemlight.cli.trust", "list or remove the workstations that a box trusts"),
    "gate": ("hemlight.cli.gate", "serve a paired workstation; sshd runs this"),
    "safe": ("hemlight.cli.safe", "switch a box's lamps, lights and motor off"),
}

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="hemlight", description="Garment inspection by camera.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # the others' imports would only slow the start
            try:
                module = importlib.import_module(module_name)
            except ModuleNotFoundError as error:
                if not module_name.startswith("hemlight.training."):
                    raise
                parser.error(
                    f"{name} needs {error.name}, of the training extra: "
                    'in Hemlight\'s folder, run pip install ".[training]"'
                )
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args(words or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be in a script that it cannot encode
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(arguments.run(arguments))
    except HemlightError as error:
        print_error(str(error))
        if getattr(arguments, "json", False):
            print_json({"error": str(error)})
        return Status.ERROR
    except KeyboardInterrupt:
        return _INTERRUPTED
