-- One row per day of a table, with a digest that does not depend on the order of its rows.
-- The outer hash mixes the bits, so that two changes cannot cancel in the sum.
-- Takes: {table}, {day}, $columns.
SELECT {day} AS day, count(*) || ':' || sum(hash(hash(*COLUMNS($columns)))) AS digest
FROM published.{table}
GROUP BY 1;
