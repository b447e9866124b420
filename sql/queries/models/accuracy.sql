-- How well does each model predict heats that it did not learn from, beside the baselines?
SELECT model_id, property, split, samples, mae, unit, grade_mean_mae, ridge_mae, r2, coverage
FROM model_accuracy
WHERE split <> 'training'
ORDER BY property, split, model_id
