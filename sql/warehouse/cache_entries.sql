-- Takes: $name.
SELECT course_id, as_of, digest FROM cache_entries WHERE name = $name
