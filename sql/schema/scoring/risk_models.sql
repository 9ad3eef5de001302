-- One row per phase of a course: the latest pass-or-fail model trained for it. Any row can be
-- trained again.
-- Key: phase.
CREATE TABLE risk_models (
    phase INTEGER NOT NULL, -- The point in a course, in twentieths.
    digest VARCHAR NOT NULL, -- Of the facts, settings, code and libraries that it came from.
    model_version VARCHAR NOT NULL, -- Its row in model_cards.
    arrays BLOB NOT NULL -- Its numbers, as a NumPy archive with nothing pickled.
);
