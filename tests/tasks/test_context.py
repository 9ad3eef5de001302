import os
import threading
from contextlib import closing
from functools import partial
from operator import call

import pytest
from joblib import cpu_count


@pytest.mark.parametrize("jobs", [0, 5, 200])
def test_jobs_come_back_in_order_and_only_many_leave_the_process(small, jobs):
    *squares, process = small.each(
        call, [*(partial(pow, n, 2) for n in range(jobs)), os.getpid], "Jobs"
    )
    assert squares == [n**2 for n in range(jobs)]
    assert (process != os.getpid()) == (jobs == 200 and cpu_count() > 1)


def test_dates_that_are_read_together_keep_their_order_and_their_findings(small):
    def read(own, number):
        own.report(number)
        return own.db.run("SELECT loose($text)", text=f"00{number}").fetchall()[0][0]

    small.findings.clear()
    assert list(small.read_each(read, range(40))) == [str(number) for number in range(40)]
    assert small.findings == list(range(40))


def test_a_caller_that_fails_leaves_no_query_running(small):
    def read(own, _):
        return own.db.run("SELECT sum(hash(range)) FROM range(3000000)").fetchall()

    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), closing(small.read_each(read, range(40))) as found:
        len(next(found)) / 0
    assert set(threading.enumerate()) <= before
