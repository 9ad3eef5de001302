-- One row per model version, kind of importance and feature.
-- Key: model_version, as_of, kind, feature.
CREATE TABLE published.feature_importance (
    model_version VARCHAR NOT NULL, -- The model.
    as_of DATE NOT NULL, -- The day from which the results behind it were known.
    kind VARCHAR NOT NULL, -- impurity, in the random forest behind p_fail_forest; permutation, of one feature in p_fail; topic_permutation, of related features together; or paper_impurity and paper_permutation, in the paper's forest with age, gender and ethnicity, which scores nobody.
    feature VARCHAR NOT NULL, -- The feature, topic or attribute.
    label VARCHAR NOT NULL, -- The same in an adviser's words.
    importance DOUBLE NOT NULL -- Its share of the fall in Gini impurity, or the AUROC lost on held-out students when it is shuffled.
);
