"""Times the `apsi` package from PyPI, under the Python that has it. Prints one JSON object.

Usage: apsi_peer.py PARAMETERS.json LARGE SMALL
"""

import importlib
import json
import resource
import sys
import time
from pathlib import Path


def main() -> None:
    sys.path.pop(0)  # this folder has an apsi.py of its own
    package, utils = importlib.import_module("apsi"), importlib.import_module("apsi.utils")
    utils.set_thread_count(1)
    parameters, large, small = Path(sys.argv[1]).read_text(), int(sys.argv[2]), int(sys.argv[3])
    held = [str(number) for number in range(large)]
    asked = [str(number) for number in range(large - small // 2, large - small // 2 + small)]

    start = time.process_time()
    server = package.UnlabeledServer()
    server.init_db(parameters)
    server.add_items(held)
    client = package.UnlabeledClient(parameters)
    ready = time.process_time()
    request = client.oprf_request(asked)
    response = server.handle_oprf_request(request)
    query = client.build_query(response)
    answer = server.handle_query(query)
    found = client.extract_result(answer)
    end = time.process_time()

    if sorted(found) != sorted(asked[: small // 2]):
        sys.exit("The peer's answer is wrong.")
    costs = {
        "setup_cpu_seconds": ready - start,
        "online_cpu_seconds": end - ready,
        "bytes": sum(map(len, (request, response, query, answer))),
        "peak_rss_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
    }
    print(json.dumps(costs))


if __name__ == "__main__":
    main()
