"""A plug-in whose edits the search combines: each drops one line of the first file."""

import json
import re
import sys


def lines_of(file: dict[str, str]) -> list[str]:
    return re.findall(r".*\n|.+", file["text"])


def without(file: dict[str, str], gone: set[int]) -> object:
    text = "".join(
        line for index, line in enumerate(lines_of(file)) if index not in gone
    )
    return {
        "files": [file | {"text": text}],
        "message": f"Dropped {len(gone)} of the lines.",
    }


def send(message: object) -> None:
    print(json.dumps(message), flush=True)


files: dict[int, dict[str, str]] = {}
send({"protocol": 1, "generators": [{"name": "drop-lines", "edits": True}]})
for request in map(json.loads, sys.stdin):
    key = request["list"]
    if request["type"] == "open":
        files[key] = request["files"][0]
    elif request["type"] == "edits":
        send({"list": key, "edits": lines_of(files[key])})
    elif request["type"] == "apply":
        send({"list": key, "next": without(files[key], set(request["edits"]))})
    else:
        del files[key]
