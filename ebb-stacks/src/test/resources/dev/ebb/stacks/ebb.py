"""The server that PythonTest has started, and its clock."""

import os
import sys

import redis

HOST = "127.0.0.1"
PORT = int(os.environ["EBB_PORT"])


def connect():
    return redis.Redis(host=HOST, port=PORT, protocol=int(os.environ["EBB_PROTOCOL"]))


def advance(millis):
    """Returns when the server's clock has moved."""
    # The request needs a line of its own, and Celery replaces sys.stdout.
    print(f"\nadvance {millis}", file=sys.__stdout__, flush=True)
    sys.stdin.readline()
