-- One row per good row of d2l_cells, the full and differential files of one data set, with `known_at`.
-- A version goes by its own time if that has moved on, and else by its file's. What an opening file says
-- with no time has always been so, which is time 0. Of versions known at the same time, the last `stands`.
-- Takes: d2l_cells, deliveries.
WITH ordered AS (
    SELECT
        *,
        row_number() OVER in_turn AS turn,
        CASE
            WHEN changed_at > lag(changed_at, 1, 0) OVER in_turn THEN changed_at
            WHEN turn = 1 AND is_opening THEN 0
            ELSE coalesce(if(lag(changed_at) OVER in_turn IS NULL, changed_at, NULL), seen_at)
        END AS shown_at
    FROM d2l_cells
    JOIN deliveries USING (file)
    WHERE problem IS NULL
    WINDOW in_turn AS (PARTITION BY row_key ORDER BY Version NULLS FIRST, changed_at NULLS FIRST, seen_at, place, row)
),
dated AS (
    SELECT *, min(shown_at) OVER later AS known_at, count(*) OVER later = 1 AS is_latest
    FROM ordered
    WINDOW later AS (PARTITION BY row_key ORDER BY turn DESC ROWS UNBOUNDED PRECEDING)
)
SELECT
    * EXCLUDE (problem, place, is_opening, shown_at),
    turn = max(turn) OVER (PARTITION BY row_key, known_at) AS stands
FROM dated
