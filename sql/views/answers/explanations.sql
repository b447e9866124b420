-- What did each parameter add to the gap between a heat and its grade's typical heat?
SELECT r.model_id, r.id AS run_id, r.created_at, g.heat, g.billet, g.sample, g.grade, g.property,
       c.rank, c.kind, c.parameter, c.step, own.value, own.text_value,
       usual.value AS typical_value, usual.text_value AS typical_text_value,
       c.contribution, c.low, c.high, g.unit, g.typical, g.predicted, g.measured, g.minimum,
       g.maximum, g.extrapolation, r.author
FROM analysis_run r
JOIN explained_gap g ON g.analysis_run_id = r.id
JOIN contribution c ON c.analysis_run_id = r.id AND c.property = g.property
LEFT JOIN base_point usual
    ON usual.analysis_run_id = r.id AND usual.point = 1 AND usual.parameter = c.parameter
LEFT JOIN base_point own
    ON own.analysis_run_id = r.id AND own.point = 2 AND own.parameter = c.parameter
