-- One row per row of `fits`: the weekly fit's row of course_fits, dated the night on which it stands.
-- Takes: fits.
SELECT course_fits.* REPLACE (night AS as_of)
FROM published.course_fits
JOIN fits USING (course_id, as_of)
WHERE model = 'eww'
