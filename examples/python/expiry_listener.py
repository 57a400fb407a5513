"""Hears of keys as they expire. Argument: the server's URL."""

import itertools
import sys

import redis

client = redis.Redis.from_url(sys.argv[1], decode_responses=True)
client.config_set("notify-keyspace-events", "Ex")

with client.pubsub() as subscription:
    subscription.subscribe("__keyevent@0__:expired")
    events = subscription.listen()
    next(events)  # Events are not stored, so nothing may expire before this confirmation.

    client.set("lease:printer", "alice", ex=2)
    client.set("lease:scanner", "bob", ex=1)
    print("Waiting 2 s for both leases to expire", flush=True)
    for event in itertools.islice(events, 2):
        print("Expired:", event["data"], flush=True)
