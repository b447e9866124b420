-- How did each model do on later lab results, at each check?
SELECT r.model_id, r.id AS run_id, r.created_at AS checked_at, d.property, d.scope, d.part,
       d.heats, d.samples, d.bias, d.mae, d.expected_mae, d.unit, d.coverage, d.drift, r.author
FROM drift_result d
JOIN analysis_run r ON r.id = d.analysis_run_id
UNION ALL
SELECT r.model_id, r.id, r.created_at, NULL, 'input', s.parameter,
       s.heats, s.samples, NULL, NULL, NULL, s.unit, NULL, s.fault, r.author
FROM dead_sensor s
JOIN analysis_run r ON r.id = s.analysis_run_id
