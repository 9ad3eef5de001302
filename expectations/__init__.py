"""One suite per staged table, named after it.

Each expectation judges rows one by one, and its description is the reason given in quarantine.
"""

from importlib import import_module

from great_expectations import ExpectationSuite


def suite(table: str) -> ExpectationSuite:
    return ExpectationSuite(table, import_module(f"{__name__}.{table}").EXPECTATIONS)
