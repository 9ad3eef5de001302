ALTER TABLE history.events ADD COLUMN label VARCHAR;
ALTER TABLE history.records ADD COLUMN as_read STRUCT(
    result VARCHAR, grade VARCHAR, mark VARCHAR, gpa VARCHAR, status VARCHAR,
    withdrawn_on DATE, result_on DATE, education VARCHAR, usual_level INTEGER
);
CREATE TABLE history.event_kinds (source VARCHAR, label VARCHAR, stated_kind VARCHAR);
