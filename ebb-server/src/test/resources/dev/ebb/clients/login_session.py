"""A login session through redis-py. Arguments: the port, the password and the RESP version."""

import sys

import redis

SESSION = "session:42"


def advance(milliseconds: int) -> None:
    """Has the test move the server's clock, and waits until it has."""
    print("advance", milliseconds, flush=True)
    input()


port, password, protocol = sys.argv[1:]
client = redis.Redis(
    host="127.0.0.1",
    port=int(port),
    password=password,
    protocol=int(protocol),
    decode_responses=True,
    socket_timeout=60,
)

assert client.set(SESSION, "alice", ex=1800)
advance(1_000_000)
assert client.ttl(SESSION) == 800
assert client.expire(SESSION, 1800)
advance(1_000_000)
assert client.get(SESSION) == "alice"
assert client.persist(SESSION)
assert client.ttl(SESSION) == -1
assert client.psetex(SESSION, 1500, "bob")
assert client.pttl(SESSION) == 1500

memory = client.info("memory")
assert 0 < memory["used_memory"] <= memory["used_memory_peak"]
assert memory["used_memory_human"][-1] in "BK"
assert client.memory_stats()["keys.count"] == 1

advance(1501)
assert client.get(SESSION) is None
assert str(client.client_info()["resp"]) == protocol
assert client.command()["get"]["arity"] == 2
print("passed")
