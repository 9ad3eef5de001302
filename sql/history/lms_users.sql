-- Adds a version of each account that has changed.
-- Takes: tonight.
INSERT INTO history.lms_users BY NAME
WITH new AS (
    SELECT source, lms_user_id, arg_max(student_id, rowid) AS student_id, min(created_at) AS created_at
    FROM staged.lms_users
    WHERE problem IS NULL
    GROUP BY source, lms_user_id
),
old AS (
    FROM history.lms_users QUALIFY read_after = max(read_after) OVER (PARTITION BY source, lms_user_id)
),
versions AS (
    SELECT
        source,
        lms_user_id,
        -- Deleting a user blanks their id in Moodle, so only another person's blank replaces a value.
        if(
            coalesce(is_remade(old.created_at, new.created_at), ids_reused),
            new.student_id,
            coalesce(new.student_id, old.student_id)
        ) AS student_id,
        coalesce(new.created_at, old.created_at) AS created_at
    FROM new
    JOIN tonight USING (source)
    LEFT JOIN old USING (source, lms_user_id)
    EXCEPT
    SELECT source, lms_user_id, student_id, created_at FROM old
)
SELECT versions.*, read_after FROM versions JOIN tonight USING (source)
