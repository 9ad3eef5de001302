-- One row per piece of work whose marks, or submissions, have been translated from a source's tables.
-- While its digest and its number of rows both hold, a read passes over it.
-- Key: source, table_name, assessment_id.
CREATE TABLE translated_pieces (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    table_name VARCHAR NOT NULL, -- marks or submissions.
    assessment_id VARCHAR NOT NULL, -- The piece of work.
    digest UBIGINT, -- Of the rows, code and settings that it was translated from. NULL if time alone can change the result.
    rows BIGINT NOT NULL -- Its rows in that table of the history, if all that were staged were stored.
);
