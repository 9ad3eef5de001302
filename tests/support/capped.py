"""Calling functions in one child process whose memory and time are capped.

    outcomes = capped({"gzip": partial(read, path), ...})

The child is a new interpreter, so each function must be one that it can import.
"""

import multiprocessing
import time

import psutil

from stillhere.tasks.base.errors import StillhereError


def capped(calls, megabytes=700, seconds=20):
    """What each call returns, or the message with which it refuses.

    A call fails the test if it takes more than these, beyond what the child held at the start.
    A cap on address space would not do, as DuckDB and polars reserve far more than they use.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_answer, args=(theirs, list(calls.values())))
    child.start()
    theirs.close()
    try:
        ours.recv()
        process = psutil.Process(child.pid)
        most = process.memory_info().rss + megabytes * 1_000_000
        outcomes = {}
        for name in calls:
            # Its own time, so that a busy machine fails nothing. The clock only ends a hang.
            latest, hung = sum(process.cpu_times()[:2]) + seconds, time.monotonic() + 10 * seconds
            while not ours.poll(0.01):
                assert process.memory_info().rss < most, f"{name} took over {megabytes} MB"
                assert sum(process.cpu_times()[:2]) < latest, f"{name} took over {seconds} s"
                assert time.monotonic() < hung, f"{name} hung"
            try:
                outcomes[name] = ours.recv()
            except EOFError:
                raise AssertionError(f"{name} ended the process") from None
        return outcomes
    finally:
        child.kill()
        child.join()


def _answer(parent, calls):
    parent.send("ready")
    for call in calls:
        try:
            parent.send(call())
        except StillhereError as refusal:
            parent.send(str(refusal))
    parent.recv()
