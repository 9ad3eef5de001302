import os
import signal

import psutil
import pytest

from stillhere.tasks.base import timeouts
from stillhere.tasks.base.errors import StillhereError
from stillhere.tasks.base.processes import SideProcess, end_side_process, side_process


def test_a_side_process_gives_the_last_answer_or_error_and_says_when_it_has_died():
    side = SideProcess("a trial")
    side.begin("math:sqrt", -1)
    assert side.call("os:getppid") == side.result() == os.getpid()
    with pytest.raises(ValueError):
        side.call("math:sqrt", -1)
    for function, *arguments in [("os:_exit", 1), ("os:getpid",)]:
        with pytest.raises(StillhereError, match="The process for a trial has ended"):
            side.call(function, *arguments)


def test_an_error_that_cannot_be_unpickled_does_not_hang_the_next_call():
    process = SideProcess("a test")
    with pytest.raises(TypeError):
        process.call(
            "builtins:exec", "import urllib.error as e; raise e.ContentTooShortError(1, 2)"
        )
    assert process.call("operator:add", 1, 2) == 3


def test_a_side_process_is_kept_until_it_is_ended():
    first = side_process("another trial").call("os:getpid")
    assert side_process("another trial").call("os:getpid") == first
    end_side_process("another trial")
    assert not psutil.pid_exists(first)
    assert side_process("another trial").call("os:getpid") != first
    end_side_process("another trial")


@pytest.mark.parametrize("size", [1, 10_000_000], ids=["for the answer", "to send the question"])
def test_a_stopped_side_process_is_waited_for_only_so_long_and_then_replaced(monkeypatch, size):
    stopped = side_process("a stopped trial").call("os:getpid")
    os.kill(stopped, signal.SIGSTOP)
    with monkeypatch.context() as patch, pytest.raises(StillhereError, match="stopped answering"):
        patch.setattr(timeouts, "SIDE_PROCESS_SECONDS", 0.1)
        side_process("a stopped trial").call("builtins:len", bytes(size))
    assert not psutil.pid_exists(stopped)
    assert side_process("a stopped trial").call("builtins:len", bytes(size)) == size
    end_side_process("a stopped trial")
