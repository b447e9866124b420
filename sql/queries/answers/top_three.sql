-- Which three parameters matter most to each property? (The paper's Table 4.)
SELECT model_id, method, property, rank, parameter, step, value, unit, verdict
FROM influence_ranking
WHERE rank <= 3
ORDER BY model_id, method, property, rank
