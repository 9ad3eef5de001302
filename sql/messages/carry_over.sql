-- Puts back the real messages and the choices of the warehouse that a restore replaced.
-- Takes: later_messages, later_items, later_choices.
DELETE FROM published.message_items WHERE as_of IN (SELECT as_of FROM later_messages WHERE NOT replayed);
DELETE FROM published.messages WHERE as_of IN (SELECT as_of FROM later_messages WHERE NOT replayed);

INSERT INTO published.message_items BY NAME
FROM later_items WHERE as_of IN (SELECT as_of FROM later_messages WHERE NOT replayed);
INSERT INTO published.messages BY NAME FROM later_messages WHERE NOT replayed;

INSERT INTO published.message_choices BY NAME
FROM later_choices ANTI JOIN published.message_choices USING (student_id, made_at);
