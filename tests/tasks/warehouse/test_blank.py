from stillhere.tasks.warehouse import Warehouse
from support import blank
from support.warehouse import layout


def test_the_copies_that_other_tests_start_from_are_what_a_new_warehouse_is(tmp_path):
    with Warehouse.in_memory() as new:
        expected = layout(new.connection)
    for copy in (blank.in_memory(), blank.on_disk(tmp_path / "stillhere.duckdb")):
        with copy:
            assert layout(copy.connection) == expected
