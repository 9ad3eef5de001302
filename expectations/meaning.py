"""What every university looks like, whatever its systems.

A row here is one measure of a term, a course, a source or a setting, from tasks/core/meaning. Each
column is named for its check. The limits lie well beyond honest data: real courses have been seen
in which 45% withdraw, or only 30% pass.
"""

from great_expectations.expectations import ExpectColumnValuesToBeBetween as Between

EXPECTATIONS = [
    Between(column="few_passed", min_value=1 / 5, description="hardly anybody passed"),
    Between(column="results_reversed", max_value=2 / 3, description="the least active passed"),
    Between(column="nobody_failed", min_value=1, description="nobody at all failed"),
    Between(
        column="grades_without_meaning", max_value=1 / 8, description="many grades are unknown"
    ),
    Between(column="unusual_grade", max_value=1 / 2, description="A, B, F or W is read oddly"),
    Between(column="late_drops", max_value=1 / 20, description="withdrawals are read as drops"),
    Between(column="withdrawal_dates", max_value=3 / 4, description="nearly all have withdrawn"),
    Between(column="everyone_left", max_value=3 / 4, description="nearly all have left"),
    Between(column="late_enrolments", max_value=3 / 4, description="nearly all enrolled late"),
    Between(column="premature_results", max_value=1 / 2, description="most results came early"),
    Between(column="source_unmatched", min_value=1, description="no row matches"),
    Between(column="setting_unmatched", min_value=1, description="nothing matches"),
]
