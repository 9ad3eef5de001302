-- One row per line and piece of work that the student did or is known to owe. A deadline is given
-- only if they owe it. Days count from the course's start, and a mark is in percent.
-- Takes: lines, $as_of.
WITH terms AS (
    FROM deadlines
    SEMI JOIN lines USING (course_id)
    WHERE as_of <= $as_of
    QUALIFY as_of = max(as_of) OVER (PARTITION BY course_id, assessment_id, student_id)
),

-- There are millions of rows of work, and numbers are quicker to group and join by than text.
pieces AS MATERIALIZED (
    SELECT * EXCLUDE (student_id), (row_number() OVER (ORDER BY course_id, assessment_id))::INTEGER AS piece
    FROM terms
    WHERE student_id IS NULL
),

done AS MATERIALIZED (
    SELECT
        line,
        piece,
        min(if(event = 'handed in', work.as_of, NULL)) AS handed_on,
        bool_or(event = 'carried over') AS is_carried,
        arg_max_null(mark, if(event = 'marked', work.as_of, NULL)) AS mark,
        handed_on IS NOT NULL OR is_carried OR arg_max(is_done, work.as_of) AS is_done
    FROM student_work AS work
    INNER JOIN pieces USING (course_id, assessment_id)
    INNER JOIN lines USING (course_id, student_id)
    WHERE work.as_of <= $as_of
    GROUP BY line, piece
),

-- As in features/student_work.sql, nobody has missed a piece that may have been done on paper.
missable AS (
    SELECT piece
    FROM pieces
    LEFT JOIN (
        SELECT piece, bool_or(is_done) AS is_begun, bool_or(handed_on IS NOT NULL OR is_carried) AS is_online
        FROM done
        GROUP BY piece
    ) USING (piece)
    QUALIFY is_begun OR (kind <> 'exam' AND bool_or(is_online) OVER (PARTITION BY course_id))
),

own AS (
    SELECT line, piece, terms.due_on, terms.required
    FROM terms
    INNER JOIN lines USING (course_id, student_id)
    INNER JOIN pieces USING (course_id, assessment_id)
),

judged AS (
    SELECT
        line, piece, start_date, seen_until, kind[1] AS initial, title, handed_on, mark, is_carried,
        if(own.line IS NULL, pieces.required, own.required) IS TRUE AS is_required,
        CASE WHEN is_required THEN if(own.line IS NULL, pieces.due_on, own.due_on) END AS deadline,
        done.is_done IS TRUE AS is_finished
    FROM (FROM lines WHERE is_newest_id)
    INNER JOIN pieces USING (course_id)
    LEFT JOIN own USING (line, piece)
    LEFT JOIN done USING (line, piece)
    WHERE is_finished OR mark IS NOT NULL OR (is_required AND (deadline < enrolled_on) IS NOT TRUE)
)

SELECT
    line,
    piece,
    initial,
    title,
    (deadline - start_date)::INTEGER AS due_day,
    (handed_on - start_date)::INTEGER AS handed_day,
    round(100 * mark)::INTEGER AS mark,
    is_carried,
    is_finished,
    (NOT is_finished AND deadline <= seen_until AND piece IN (FROM missable)) IS TRUE AS looks_missed,
    CASE WHEN NOT is_finished AND deadline > $as_of THEN deadline END AS due_next
FROM judged;
