-- The next rows of a table, along its primary key. This runs on Moodle's server. Names cannot be
-- bound, so they are filled in, quoted, from tables/ and the prefix.
SELECT {columns} FROM {table} WHERE id > %s ORDER BY id LIMIT %s
