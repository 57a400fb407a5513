"""A login session in a hash, which every visit keeps alive. Argument: the server's URL."""

import secrets
import sys
import time

import redis

IDLE_SECONDS = 5  # A real site would allow half an hour.

client = redis.Redis.from_url(sys.argv[1], decode_responses=True)


def log_in(user: str) -> str:
    session = f"session:{secrets.token_urlsafe()}"
    # One transaction, so that no session is ever left without a TTL.
    client.pipeline().hset(session, "user", user).expire(session, IDLE_SECONDS).execute()
    return session


def visit(session: str) -> str:
    user, _ = client.pipeline().hget(session, "user").expire(session, IDLE_SECONDS).execute()
    return user or "nobody"


session = log_in("alice")
# A field can have a shorter life than its key.
client.hsetex(session, "code", "493817", ex=2)
print("Logged in, with the one-time code", client.hget(session, "code"))

print("Waiting 2 s for the code to expire", flush=True)
while client.hexists(session, "code"):
    time.sleep(0.05)
print("Seconds left:", client.ttl(session))
print("A visit by", visit(session))
print("Seconds left:", client.ttl(session))

print("Waiting 5 s for the session to expire", flush=True)
while client.exists(session):
    time.sleep(0.05)
print("A visit by", visit(session))
