-- How do each model's five leading swings differ from those of the model before it?
-- Models are paired within a dimension, condition and grade. A blank is a parameter that is no input.
WITH pairs AS (
    SELECT m.id AS model_id,
           lag(m.id) OVER (PARTITION BY d.dimension, d.condition, d.grade ORDER BY m.id)
               AS earlier_model_id
    FROM model m
    JOIN dataset d ON d.id = m.dataset_id
),
swings AS (SELECT * FROM influence_ranking WHERE method = 'swing'),
leaders AS (
    SELECT DISTINCT p.model_id, p.earlier_model_id, s.property, s.parameter, s.unit
    FROM pairs p
    JOIN swings s ON s.model_id IN (p.model_id, p.earlier_model_id)
    WHERE s.rank <= 5 AND p.earlier_model_id IS NOT NULL
)
SELECT l.model_id, l.earlier_model_id, l.property, l.parameter,
       later.rank, earlier.rank AS earlier_rank, later.value, earlier.value AS earlier_value, l.unit
FROM leaders l
LEFT JOIN swings later
    ON (later.model_id, later.property, later.parameter) = (l.model_id, l.property, l.parameter)
LEFT JOIN swings earlier
    ON (earlier.model_id, earlier.property, earlier.parameter)
     = (l.earlier_model_id, l.property, l.parameter)
ORDER BY l.model_id, l.property, later.rank NULLS LAST, earlier.rank
