-- Deletes every title.
DELETE FROM history.titles;
DROP TABLE IF EXISTS cache.report_details;
