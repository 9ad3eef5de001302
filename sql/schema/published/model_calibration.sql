-- One row per model version and band of p_fail: what was predicted in its test, and what happened.
-- A replay leaves out the scores that were made before any results were known, unless it has no others.
-- Key: model_version, as_of, band.
CREATE TABLE published.model_calibration (
    model_version VARCHAR NOT NULL, -- The model, or replay for `stillhere evaluate`.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    band INTEGER NOT NULL, -- From 1, the least at risk. Bands are tenths, or wider so as to hold ten students.
    students INTEGER NOT NULL, -- Enrolments in the band. In a replay, one can be in several bands, in different weeks.
    predicted DOUBLE NOT NULL, -- Their mean p_fail.
    observed DOUBLE NOT NULL, -- The share of them that failed.
    low DOUBLE NOT NULL, -- Lower end of that share's 95% interval.
    high DOUBLE NOT NULL -- Upper end of that share's 95% interval.
);
