-- Which model is in production for each dimension, condition and grade, since when, and who said so?
SELECT dimension, model_id, name, created_at AS since, event, author, reason, condition, grade
FROM model_history h
WHERE event <> 'registered' AND NOT EXISTS (
    SELECT 1 FROM model_history later
    WHERE later.event_id > h.event_id AND h.model_id IN (later.model_id, later.replaced_model_id)
)
ORDER BY dimension NULLS FIRST, condition NULLS FIRST, grade NULLS FIRST
