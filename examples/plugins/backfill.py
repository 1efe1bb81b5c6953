#!/usr/bin/env python3
"""A queue policy for --policy-command: later jobs may start if they leave the head its room."""

import bisect
import json
import math
import sys
from typing import Any

Message = dict[str, Any]

jobs: dict[int, Message] = {}
queue: list[tuple[int, int]] = []  # (-priority, job), in order
ends_s: dict[int, float] = {}  # when each running job is expected to end


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def hear() -> Message:
    """Reads a line, and brings the queue and the running jobs up to date."""
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    message: Message = json.loads(line)
    for change in message.get("changes", []):
        if change["type"] not in ("submitted", "started", "requeued", "finished"):
            continue  # a later podsim may tell of more
        number = change["job"]
        job = jobs.setdefault(number, {})
        job.update(change)
        ends_s.pop(number, None)
        if change["type"] in ("submitted", "requeued"):
            bisect.insort(queue, (-job["priority"], number))
        elif change["type"] == "started":
            del queue[bisect.bisect_left(queue, (-job["priority"], number))]
            ends_s[number] = change["time_s"] + job["estimate_s"]
        else:
            del jobs[number]
    return message


def ask(do: str, job: int, **rest: Any) -> Message:
    say(do=do, job=job, **rest)
    return hear()


def fits(job: int, **suppositions: Any) -> bool:
    return bool(ask("fits", job, **suppositions)["fits"])


def promise(head: int, now_s: float) -> float:
    """The first time at which the running jobs leave room for the head."""
    times_s = sorted({max(end_s, now_s) for end_s in ends_s.values()})
    index = bisect.bisect_left(times_s, True, key=lambda at_s: fits(head, at_s=at_s))
    return times_s[index] if index < len(times_s) else math.inf


def decide(now_s: float, depth: int) -> None:
    while (answer := ask("try", queue[0][1]))["started"]:
        if not queue:
            return
    head = queue[0][1]
    promised_s = None
    refused = set()  # each question costs a round trip, so like jobs share a no
    for _, number in queue[1:depth + 1]:
        job = jobs[number]
        if job["size"] > answer["free_chips"]:
            continue
        promised_s = promise(head, now_s) if promised_s is None else promised_s
        is_short = now_s + job["estimate_s"] <= promised_s
        if (job["request"], is_short) in refused:
            continue
        # Asking first keeps "try" from preempting for a job that is out of turn.
        if fits(number) if is_short else fits(head, at_s=promised_s, beside=[number]):
            answer = ask("try", number)
        else:
            refused.add((job["request"], is_short))


def main() -> None:
    depth = hear()["backfill_depth"]
    say(protocol=1)
    while True:
        decide(hear()["time_s"], depth)
        say(do="done")


if __name__ == "__main__":
    main()
