-- What was predicted for each billet or file row, and with what chance of meeting its limits?
SELECT r.model_id, r.id AS run_id, r.created_at, r.method, x.position, x.source_row, x.heat,
       x.billet, x.sample, x.grade, p.property, p.predicted, p.low, p.high, p.minimum, p.maximum,
       p.chance AS property_chance, x.chance, x.extrapolation, x.extrapolated, x.filled,
       x.off_spec, x.trained_on, x.inputs, r.author
FROM analysis_run r
JOIN predicted_row x ON x.analysis_run_id = r.id
JOIN prediction p ON p.analysis_run_id = r.id AND p.position = x.position
WHERE r.method IN ('predict', 'what_if')
