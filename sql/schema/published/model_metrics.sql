-- One row per model version, scorer, week and metric: how well failure was foreseen in past courses.
-- Key: model_version, as_of, validation, scorer, week, metric.
CREATE TABLE published.model_metrics (
    model_version VARCHAR NOT NULL, -- The forest whose own test this is, or replay for `stillhere evaluate`.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    validation VARCHAR NOT NULL, -- out of time; cross-validated, which flatters; or rules only, with too few results for a forest.
    scorer VARCHAR NOT NULL, -- forest, cold_start, days_since_active, p_alive or paper_forest.
    week INTEGER, -- The teaching week of a replay. NULL for the whole test, with each enrolment seen once.
    metric VARCHAR NOT NULL, -- auroc, auroc_within_courses, brier, calibration_error, share_flagged, precision_flagged, recall_flagged, precision_top_N and recall_top_N for the riskiest N = 5, 10 or 20%, share_warned or days_of_warning.
    value DOUBLE NOT NULL, -- The figure.
    low DOUBLE, -- Lower end of its 95% interval, where it has one.
    high DOUBLE, -- Upper end of its 95% interval.
    students INTEGER NOT NULL -- How many enrolments it was measured on.
);
