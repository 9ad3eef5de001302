CREATE TABLE translated_pieces (
    source VARCHAR, table_name VARCHAR, assessment_id VARCHAR, digest UBIGINT, rows BIGINT
);
