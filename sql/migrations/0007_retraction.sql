ALTER TABLE history.reads ADD COLUMN as_of DATE;
ALTER TABLE history.events ADD COLUMN read_after BIGINT;
