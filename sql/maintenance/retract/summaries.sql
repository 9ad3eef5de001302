-- Drops what was worked out from a source's exports. The next run works it out again.
-- Takes: retracted, $source.
DELETE FROM last_good_tables WHERE source = $source;
DELETE FROM history.downloads
WHERE source = $source AND first_at NOT IN (SELECT occurred_at FROM history.events WHERE source = $source);

UPDATE history.lms_courses
SET last_read = greatest(read_after, (
    SELECT max(reads.read_after) FROM history.reads WHERE reads.source = $source AND reads.read_after < last_read
))
WHERE source = $source AND last_read IN (SELECT read_after FROM retracted);
