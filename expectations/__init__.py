"""One suite per staged table, named after it, and one for the published tables.

Each expectation judges rows one by one, and its description is the reason that a user is given.
"""

from functools import cache
from importlib import import_module
from typing import Any

import great_expectations as gx
import pyarrow as pa
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import ProgressBarsConfig

# Row numbers come back, and no sample of the values.
_RESULT_FORMAT: dict[str, Any] = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}


# The kind of expectation, its column and its description.
Rule = tuple[str, str, str]


@cache
def _whole_frames() -> BatchDefinition:
    """One serves every suite, since setting it up takes as long as validating a small table."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("frames").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")


@cache
def _suite(name: str) -> gx.ExpectationSuite:
    # A suite needs a context.
    _whole_frames()
    return gx.ExpectationSuite(name, import_module(f"{__name__}.{name}").EXPECTATIONS)


@cache
def suite_rules(name: str) -> list[Rule]:
    configurations = (expectation.configuration for expectation in _suite(name).expectations)
    return [(rule.type, rule.kwargs["column"], str(rule.description)) for rule in configurations]


def broken_rules(name: str, rows: pa.Table) -> dict[Rule, list[int]]:
    """Each rule of a suite, with the position of every row that breaks it."""
    batch = _whole_frames().get_batch({"dataframe": rows.to_pandas()})
    results = {
        (config.type, config.kwargs["column"]): outcome.result
        for outcome in batch.validate(_suite(name), result_format=_RESULT_FORMAT).results
        if (config := outcome.expectation_config)
    }
    found = {}
    for rule in suite_rules(name):
        result = results[rule[:2]]
        # A check that could not run comes back as a failure with no counts.
        if "unexpected_count" not in result:
            raise RuntimeError(f"{rule} could not be run on {name}.")
        found[rule] = result["unexpected_index_list"]
    return found
