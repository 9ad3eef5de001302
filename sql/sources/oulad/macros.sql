CREATE OR REPLACE TEMP MACRO whole_number(value) AS try_cast(value AS BIGINT);
CREATE OR REPLACE TEMP MACRO not_a_number(value) AS value IS NOT NULL AND try_cast(value AS DOUBLE) IS NULL;
