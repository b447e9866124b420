-- When was each model registered, promoted or rolled back to, by whom and why?
SELECT e.id AS event_id, e.created_at, d.dimension, e.model_id, m.name, e.event, e.author, e.reason,
       d.condition, d.grade, e.replaced_model_id, f.parent_id AS refreshed_model_id
FROM model_event e
JOIN model m ON m.id = e.model_id
JOIN dataset d ON d.id = m.dataset_id
LEFT JOIN model_refresh f ON f.model_id = m.id
