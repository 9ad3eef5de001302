-- One row per weekly fit in `fits`, dated $as_of: the row of course_fits that stands that night.
-- Takes: fits, $as_of.
SELECT * REPLACE ($as_of::DATE AS as_of)
FROM published.course_fits
SEMI JOIN fits USING (course_id, as_of)
WHERE model = 'eww'
