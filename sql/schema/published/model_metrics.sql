-- One row per model version, scorer, week and metric: how well failure was foreseen in past courses.
-- Key: model_version, as_of, validation, scorer, week, metric.
CREATE TABLE published.model_metrics (
    model_version VARCHAR NOT NULL, -- The model whose own test this is, or replay for `stillhere evaluate`.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    validation VARCHAR NOT NULL, -- out of time; or cross-validated, which flatters.
    scorer VARCHAR NOT NULL, -- p_fail, the published score; forest or starter alone; the baselines active_days, clicks, missed_work, average_mark, days_since_active and p_alive; or paper_forest.
    week INTEGER, -- The teaching week of a replay. NULL for the whole test, which takes every enrolment in all of its weeks.
    metric VARCHAR NOT NULL, -- auroc, auroc_within_courses, share_failed, brier, calibration_error, share_flagged, precision_flagged, recall_flagged, precision_top_N and recall_top_N for each week's riskiest N = 5, 10 or 20%, share_warned or days_of_warning. A replay also has share_assumed: its scores that were made before any results were known.
    value DOUBLE NOT NULL, -- The figure.
    low DOUBLE, -- Lower end of its 95% interval, where it has one.
    high DOUBLE, -- Upper end of its 95% interval.
    students INTEGER NOT NULL -- How many enrolments it was measured on.
);
