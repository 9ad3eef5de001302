-- Holds `parsed`, a part of one table, so that its good and bad rows cost a single read.
CREATE OR REPLACE TEMP TABLE part_rows AS FROM parsed;

SELECT row, problem FROM part_rows WHERE problem IS NOT NULL;
