import os

import pytest
from joblib import cpu_count


def square_and_process(number):
    return number**2, os.getpid()


@pytest.mark.parametrize("jobs", [0, 5, 200])
def test_jobs_come_back_in_order_and_only_many_leave_the_process(small, jobs):
    done = small.each(square_and_process, range(jobs))
    assert [square for square, _ in done] == [number**2 for number in range(jobs)]
    assert any(process != os.getpid() for _, process in done) == (jobs == 200 and cpu_count() > 1)
