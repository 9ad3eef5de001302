-- One row per source, with the day of its newest event, or else extract, by $as_of.
SELECT source, 'event' AS what, max(date) AS newest FROM source_days WHERE date <= $as_of GROUP BY source
UNION ALL
SELECT source, 'extract', max(extract_date)
FROM history.extracts
ANTI JOIN source_days USING (source)
WHERE extract_date <= $as_of
GROUP BY source
ORDER BY source
