-- Which lab results lie over four standard errors from their prediction, and are they excluded?
SELECT r.model_id, r.sample_id, r.heat, r.sample, r.property, r.measured, r.predicted, r.surprise,
       x.author AS excluded_by, x.reason
FROM held_out_results r
LEFT JOIN excluded_results x ON x.sample_id = r.sample_id AND x.property = r.property
WHERE r.surprise > 4
ORDER BY r.model_id, r.surprise DESC
