-- How far did each lab result lie from its prediction by a model that had not seen its heat?
-- `surprise` is in standard errors: a 90% interval spans 3.29 of them.
SELECT p.model_id, p.sample_id, s.heat, s.billet, s.sample, s.source_row, p.property, p.split,
       p.measured, p.predicted, p.low, p.high,
       abs(p.measured - p.predicted)
           / nullif(coalesce((p.high - p.low) / 3.29, a.rmse), 0) AS surprise
FROM held_out_prediction p
JOIN model m ON m.id = p.model_id
JOIN dataset_sample s ON s.dataset_id = m.dataset_id AND s.sample_id = p.sample_id
JOIN model_metric a ON a.model_id = p.model_id AND a.property = p.property AND a.split = p.split
