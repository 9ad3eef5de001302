-- TRUNCATE would block readers, and empty the table under a snapshot that is already open.
DELETE FROM {table}
WHERE {day} = ANY(%(days)s::date[]) OR (%(undated)s AND {day} IS NULL);
