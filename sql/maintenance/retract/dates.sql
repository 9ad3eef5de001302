-- The dates on which a source gave something that can be retracted, newest first.
-- Takes: $source, $is_registrar.
SELECT extract_date AS day FROM history.extracts WHERE source = $source AND $is_registrar
UNION
SELECT as_of FROM history.reads WHERE source = $source AND NOT $is_registrar AND as_of IS NOT NULL
ORDER BY day DESC
