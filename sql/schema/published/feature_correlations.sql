-- One row per model version and ordered pair of measures, among its training students.
-- Key: model_version, as_of, first_label, second_label.
CREATE TABLE published.feature_correlations (
    model_version VARCHAR NOT NULL, -- The model.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    first_label VARCHAR NOT NULL, -- One measure, in an adviser's words.
    second_label VARCHAR NOT NULL, -- The other.
    correlation DOUBLE NOT NULL -- Spearman's correlation, among students who have both.
);
