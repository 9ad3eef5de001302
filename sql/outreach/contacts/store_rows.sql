-- Adds the new rows of the files that were read tonight, whose digests are `contents`.
-- `last_night` has those of all the files that were there before.
-- $earlier is the last turn of earlier nights. On a day with both, a lifting thus wins over a request
-- that was read on an earlier night, and loses to one that is read tonight.
-- Takes: given, contents, last_night, meanings, $as_of, $earlier, $complete.
UPDATE contact_history AS stored SET outcome = meanings.outcome
FROM (
    SELECT source, code, meanings.outcome
    FROM (SELECT DISTINCT source, code FROM contact_history SEMI JOIN meanings USING (source))
    LEFT JOIN meanings USING (source, code)
) AS meanings
WHERE stored.source = meanings.source AND stored.code = meanings.code
    AND stored.outcome IS DISTINCT FROM meanings.outcome
    AND (meanings.outcome IS NOT NULL OR stored.outcome <> 'do not contact');

CREATE OR REPLACE TEMP TABLE stored_before AS FROM under_each_id('contact_history');

CREATE OR REPLACE TEMP TABLE requests AS
SELECT
    * REPLACE (coalesce(contacted_on, $as_of) AS contacted_on),
    coalesce(contacted_on::VARCHAR, sha256(file)) AS place,
    row_number() OVER (PARTITION BY student_id, place ORDER BY source) AS number
FROM given
WHERE is_undated_request;

-- A request with no date counts once, when first read, from its list's date or else $as_of. If the
-- student has asked before, it is no earlier than the last lifting, or that would cancel it.
CREATE OR REPLACE TEMP TABLE tonight AS
WITH lifted AS (
    SELECT student_id, max(contacted_on) AS lifted_on
    FROM (FROM stored_before WHERE NOT is_retracted UNION ALL BY NAME (FROM given WHERE contacted_on <= $as_of))
    SEMI JOIN (FROM stored_before WHERE outcome = 'do not contact') USING (student_id)
    WHERE outcome = 'contact again'
    GROUP BY student_id
),
first_days AS (
    SELECT source, student_id, code, min(contacted_on) AS first_day FROM stored_before GROUP BY ALL
),
dated AS (
    -- Only an unknown outcome comes with no date at all.
    SELECT given.* REPLACE (coalesce(contacted_on, first_day, $as_of) AS contacted_on)
    FROM given
    LEFT JOIN first_days USING (source, student_id, code)
    WHERE NOT is_undated_request
    UNION ALL BY NAME
    SELECT requests.* REPLACE (greatest(contacted_on, lifted_on) AS contacted_on, NULL AS content)
    FROM requests
    ANTI JOIN under_each_id('undated_requests') USING (student_id, place, number)
    LEFT JOIN lifted USING (student_id)
)
SELECT
    source, student_id, contacted_on, code, outcome, min(contacted_by) AS contacted_by,
    max(follow_up_on) AS follow_up_on, min(content) AS content,
    bool_or(is_undated_request) AS is_new_request, bool_and(is_handed_back) AS is_handed_back,
    if(outcome = 'contact again', $earlier + 1, (SELECT coalesce(max(turn), 0) + 2 FROM contact_history)) AS turn
FROM dated
GROUP BY source, student_id, contacted_on, code, outcome;

-- The same file gives other rows only if a setting has been corrected. Release 0.2.0 kept no digest,
-- and took a row whose outcome it did not find for reached.
DELETE FROM contact_history AS stored
WHERE NOT is_retracted
    AND (content IN (FROM contents) OR content = '' AND outcome = 'reached' AND EXISTS (
        FROM tonight AS new WHERE (new.student_id, new.contacted_on) = (stored.student_id, stored.contacted_on)
    ))
    AND student_id IN (SELECT student_id FROM enrolments)
    AND NOT EXISTS (
        FROM under_each_id('tonight') AS new
        WHERE (new.source, new.student_id, new.contacted_on, new.code)
            = (stored.source, stored.student_id, stored.contacted_on, stored.code)
    );

UPDATE contact_history SET content = NULL WHERE $complete AND outcome IS NULL;
UPDATE contact_history AS stored
SET
    content = new.content,
    contacted_by = coalesce(stored.contacted_by, new.contacted_by),
    follow_up_on = coalesce(new.follow_up_on, stored.follow_up_on),
    -- A request that had left its file, and is back, has been made again.
    turn = if(new.outcome = 'do not contact' AND (is_new_request OR stored.content NOT IN (FROM last_night)), new.turn, stored.turn),
    is_retracted = is_retracted AND NOT is_new_request
FROM under_each_id('tonight') AS new
WHERE (new.source, new.student_id, new.contacted_on, new.code)
    = (stored.source, stored.student_id, stored.contacted_on, stored.code);

-- A workbook shows the contacts that are known already, and so hands them back. A request may be either,
-- so it is kept. What was retracted stays so under a source's new name.
INSERT INTO contact_history BY NAME
SELECT * EXCLUDE (is_new_request, is_handed_back), false AS is_retracted
FROM tonight AS new
ANTI JOIN under_each_id('contact_history') AS stored
    ON stored.student_id = new.student_id AND stored.contacted_on = new.contacted_on AND (
        stored.code = new.code AND (stored.source = new.source OR stored.is_retracted AND NOT is_new_request)
        OR is_handed_back AND stored.outcome = new.outcome AND new.outcome <> 'do not contact'
    );

DELETE FROM undated_requests WHERE $complete;
INSERT INTO undated_requests BY NAME
SELECT source, student_id, place, number FROM requests ANTI JOIN undated_requests USING (student_id, place, number);
DROP TABLE stored_before;
DROP TABLE requests;
DROP TABLE tonight;
