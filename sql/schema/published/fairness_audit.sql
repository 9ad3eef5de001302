-- One row per model version, protected attribute, group and metric, on students held out from
-- training. A figure that would rest on fewer than ten people has no row.
-- Key: model_version, as_of, attribute, group_name, metric.
CREATE TABLE published.fairness_audit (
    model_version VARCHAR NOT NULL, -- The model; replay for `stillhere evaluate`; or outreach for the lists of the last 120 days, measured weekly.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    attribute VARCHAR NOT NULL, -- One of those listed under [audit].
    group_name VARCHAR NOT NULL, -- The group.
    metric VARCHAR NOT NULL, -- miss_rate, the share of those who failed that was not flagged; share_flagged; or calibration_gap, mean p_fail less the share that failed. For outreach: share_listed, of those scored; or share_reached, of those listed.
    value DOUBLE NOT NULL, -- The figure.
    low DOUBLE NOT NULL, -- Lower end of its 95% interval.
    high DOUBLE NOT NULL, -- Upper end of its 95% interval.
    students INTEGER NOT NULL -- How many enrolments it was measured on, or for outreach how many students.
);
