-- One row per role that makes its holder a student.
-- Takes: moodle_role.
SELECT id FROM moodle_role WHERE archetype = 'student'
UNION ALL
-- The student's role as Moodle installs it.
SELECT 5 WHERE NOT EXISTS (FROM moodle_role WHERE archetype IS NOT NULL)
