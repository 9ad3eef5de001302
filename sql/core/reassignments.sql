-- One row per read from which a source's ids may belong to other people and courses.
-- Takes: $reassigned_on, $timezone.
SELECT source, read_after AS reassigned_at
FROM history.reads
WHERE read_after > 0 AND (ids_reused OR list_contains($reassigned_on::DATE[], local_date(greatest(newest_event, read_after), $timezone)))
ORDER BY ALL
