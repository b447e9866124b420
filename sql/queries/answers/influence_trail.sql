-- Which dataset and loads does each of the three leading influences rest on?
SELECT i.model_id, i.run_id, i.method, i.property, i.rank, i.parameter, i.value, i.unit,
       m.dataset_id, v.parameter AS values_of, v.value_count, v.load_id, l.source,
       l.created_at AS loaded_at
FROM influence_ranking i
JOIN model m ON m.id = i.model_id
JOIN dataset_load v
    ON v.dataset_id = m.dataset_id
    AND (v.step, v.parameter) IN ((i.step, i.parameter), ('lab', i.property))
JOIN load l ON l.id = v.load_id
WHERE i.rank <= 3
ORDER BY i.model_id, i.method, i.property, i.rank, v.step = 'lab', v.load_id
