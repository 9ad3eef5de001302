-- One row: the first date whose messages may have changed in the outbox. NULL if none was ever made ready.
SELECT least(max(as_of), min(as_of) FILTER (state IN ('ready', 'deferred'))) - 1
FROM published.messages
WHERE NOT replayed;
