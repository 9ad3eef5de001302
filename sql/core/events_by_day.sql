-- Takes: $since.
SELECT date, sum(events)::BIGINT AS events FROM lms_days WHERE date >= $since GROUP BY date
