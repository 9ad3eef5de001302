"""One suite per staged table, named after it, and one for the published tables.

Each expectation judges rows one by one, and its description is the reason that a user is given.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import great_expectations as gx
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import ProgressBarsConfig

if TYPE_CHECKING:
    import pandas as pd

# Row numbers come back, and no sample of the values.
_RESULT_FORMAT: dict[str, Any] = {
    "result_format": "COMPLETE",
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}


class Rule(NamedTuple):
    expectation: str
    column: str
    description: str


@cache
def _whole_frames() -> BatchDefinition:
    """One serves every suite, since setting it up takes as long as validating a small table."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("frames").add_dataframe_asset("frame")
    return asset.add_batch_definition_whole_dataframe("whole")


class Validator:
    """Runs one suite on frames."""

    def __init__(self, name: str) -> None:
        self._batches = _whole_frames()
        self._suite = gx.ExpectationSuite(name, import_module(f"{__name__}.{name}").EXPECTATIONS)
        self.rules = [
            Rule(rule.type, rule.kwargs["column"], str(rule.description))
            for rule in (expectation.configuration for expectation in self._suite.expectations)
        ]

    def broken(self, frame: "pd.DataFrame") -> list[tuple[Rule, list[int]]]:
        """Each rule, with the index of every row that breaks it."""
        batch = self._batches.get_batch({"dataframe": frame})
        results = {
            (config.type, config.kwargs["column"]): outcome.result
            for outcome in batch.validate(self._suite, result_format=_RESULT_FORMAT).results
            if (config := outcome.expectation_config)
        }
        found = []
        for rule in self.rules:
            result = results[rule.expectation, rule.column]
            # A check that could not run comes back as a failure with no counts.
            if "unexpected_count" not in result:
                raise RuntimeError(f"{rule} could not be run on {self._suite.name}.")
            found.append((rule, result["unexpected_index_list"]))
        return found
