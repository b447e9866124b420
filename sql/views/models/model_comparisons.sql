-- Which of two models did better on heats that neither learned from?
SELECT r.model_id, c.other_model_id, r.id AS run_id, r.created_at AS compared_at, c.property,
       c.heats, c.samples, c.mae, c.other_mae, c.difference, c.low, c.high, c.unit,
       c.better_model_id, c.stand_in_heats, r.author
FROM comparison_result c
JOIN analysis_run r ON r.id = c.analysis_run_id
