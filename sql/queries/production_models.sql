-- Which model is in production for each dimension, since when, and who said so?
SELECT dimension, model_id, name, created_at AS since, event, author, reason
FROM model_history
WHERE event_id IN (
    SELECT max(event_id) FROM model_history WHERE event <> 'registered' GROUP BY dimension
)
ORDER BY dimension NULLS FIRST
