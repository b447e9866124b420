-- Which process steps hold the swing of each property?
SELECT model_id, property, step, count(*) AS parameters, sum(value) AS total_swing, unit,
       sum(value) / nullif(sum(sum(value)) OVER (PARTITION BY model_id, property), 0) AS share
FROM influence_ranking
WHERE method = 'swing'
GROUP BY model_id, property, step, unit
ORDER BY model_id, property, total_swing DESC, step
