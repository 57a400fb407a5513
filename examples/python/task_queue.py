"""A queue whose tasks time out unless a worker takes them. Argument: the server's URL."""

import sys
import time
import uuid

import redis

QUEUE = "tasks"

client = redis.Redis.from_url(sys.argv[1], decode_responses=True)


def submit(work: str, timeout_seconds: int) -> str:
    """The task is a key with a TTL, and the queue holds only its name."""
    task = f"task:{uuid.uuid4()}"
    client.pipeline().setex(task, timeout_seconds, work).lpush(QUEUE, task).execute()
    return task


def work_off() -> None:
    while task := client.rpop(QUEUE):
        work = client.getdel(task)
        print("Skipped a task that had timed out" if work is None else f"Done: {work}")


submit("resize a photo", 60)
urgent = submit("send a login code", 1)
submit("print an invoice", 60)
print("Tasks in the queue:", client.llen(QUEUE))

print("Waiting 1 s for the urgent task to time out", flush=True)
while client.exists(urgent):
    time.sleep(0.05)
work_off()
