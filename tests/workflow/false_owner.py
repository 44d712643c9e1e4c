"""Takes the place of a DO-PSI data owner, and announces a frame of a size that no peer expects.

Usage: false_owner.py SIZE, and then the words that the engine would get.
"""

import socket
import struct
import sys
import time

size, *words = sys.argv[1:]
name = words[words.index("--role") + 1]


def address(endpoint):
    host, port = endpoint.split(":")
    return host, int(port)


def call(endpoint):
    while True:
        try:
            connection = socket.create_connection(address(endpoint))
        except ConnectionRefusedError:
            time.sleep(0.05)
        else:
            connection.sendall(b"\0" + name.encode().ljust(32, b"\0"))  # the greeting, and its name
            return connection


with socket.create_server(address(words[words.index("--listen") + 1])):
    peers = [call(words[at + 2]) for at, word in enumerate(words) if word == "--peer"]
    print("sync", flush=True)
    sys.stdin.readline()
    for peer in peers:
        peer.sendall(struct.pack("<Q", int(size) << 8 | 1))
    time.sleep(600)
