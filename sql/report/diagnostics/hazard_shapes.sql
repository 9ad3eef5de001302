-- One row per day of each of these fits.
-- Takes: fits.
SELECT label, day, hazard
FROM dropout_curves
INNER JOIN fits USING (course_id, as_of)
ORDER BY label, day;
