"""Prints openmined-psi's CPU seconds for a set-up and a query. benchmarks/ra18.py runs it, with two sizes."""

import importlib
import json
import sys
import time


def main() -> None:
    psi = importlib.import_module("private_set_intersection.python")  # only the peer's environment has it
    large, small = map(int, sys.argv[1:])
    held = [f"{number:08x}" for number in range(large)]
    asked = [f"{number:08x}" for number in range(large - small // 2, large - small // 2 + small)]
    server, client = psi.server.CreateWithNewKey(True), psi.client.CreateWithNewKey(True)

    start = time.process_time()
    setup = server.CreateSetupMessage(2**-40, small, held, psi.DataStructure.GCS)
    ready = time.process_time()
    found = client.GetIntersection(setup, server.ProcessRequest(client.CreateRequest(asked)))
    done = time.process_time()

    if sorted(found) != list(range(small // 2)):
        sys.exit("openmined-psi gave a wrong answer.")
    print(json.dumps({"setup": ready - start, "online": done - ready}))


if __name__ == "__main__":
    main()
