-- Whether any cell of `head`, which holds a table's times, depends on the time zone.
-- Takes: head.
SELECT coalesce(bool_or(is_local(cell)), false)
FROM (SELECT unnest(list_value(*COLUMNS(*))) AS cell FROM (SELECT COLUMNS(*)::VARCHAR FROM head))
