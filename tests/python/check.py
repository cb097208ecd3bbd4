"""Runs the game for two seconds of game time, and checks where its entity ended up."""

import json
import subprocess
import sys


def main(tickhost: str, game: str) -> None:
    command = [tickhost, "sim", game, "--ticks", "40", "--dump", "--json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    entities, fields = report["world"]["entities"], {"at": [21.0, 2.0]}
    assert entities == [{"id": 1, "kind": "Mover", "owner": 0, "group": 0, "fields": fields}], entities
    print("ok: a Python game created and moved an entity")


if __name__ == "__main__":
    main(*sys.argv[1:])
