-- What did each model's newest drift check find, overall and wherever it alarmed?
SELECT model_id, checked_at, property, part, heats, bias, mae, expected_mae, unit, coverage, drift
FROM drift_checks
WHERE run_id IN (SELECT max(run_id) FROM drift_checks GROUP BY model_id)
  AND (scope = 'all' OR drift IS NOT NULL)
ORDER BY model_id, property, scope, part
