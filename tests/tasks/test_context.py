import pytest

from stillhere.tasks.context import Context


@pytest.mark.parametrize("count", [0, 1, 16, 37])
def test_each_gives_results_in_the_order_of_its_items(count):
    assert Context(None, None).each(str, range(count)) == [str(n) for n in range(count)]
