-- Whether anything of $source is stored. Format 1 noted no reads.
-- Takes: $source.
SELECT EXISTS (FROM history.reads WHERE source = $source)
    OR EXISTS (FROM history.extracts WHERE source = $source)
    OR EXISTS (FROM history.events WHERE source = $source)
