"""Cancels orders whose payment window lapses, and misses none. Argument: Ebb's URL."""

import sys

import redis

client = redis.Redis.from_url(sys.argv[1], decode_responses=True, protocol=2)

# In production this is a line of the config file, on the primary and on its replicas.
client.execute_command("EBB.RULE", "SET", "order:*", "feed", "lapsed-orders", 100_000)
if not client.exists("lapsed-orders"):
    client.xgroup_create("lapsed-orders", "cancellers", id="0", mkstream=True)


def next_entry(start):
    """With "0", an entry that this worker took and never finished; with ">", a new one."""
    found = client.xreadgroup("cancellers", "worker-1", {"lapsed-orders": start}, count=1, block=5000)
    entries = found[0][1] if found else []
    return entries[0] if entries else None


def cancel(entry):
    entry_id, order = entry
    # A crash before the XACK brings the entry back, so a real cancellation must be idempotent.
    print(f"Cancelled: {order['key']} ({order['value']})", flush=True)
    client.xack("lapsed-orders", "cancellers", entry_id)


client.set("order:1", "a lamp", px=500)
client.set("order:2", "a desk", px=750)
client.set("order:3", "a chair", px=1000)
client.set("order:4", "a rug", px=3000)
if client.delete("order:2"):  # A key that is deleted in time does not reach the feed.
    print("Paid: order:2")

print("Waiting 1 s for two payment windows to lapse", flush=True)
cancel(next_entry(">"))
_, unfinished = next_entry(">")
print(f"The worker dies with {unfinished['key']} in its hands")

print("Waiting 2 s for another to lapse", flush=True)
print("The worker starts again")
while left_over := next_entry("0"):
    cancel(left_over)
cancel(next_entry(">"))
