-- How well does each model predict each property, beside the baselines?
SELECT a.model_id, a.property, a.split, a.samples, a.mae, a.rmse, a.r2, a.max_relative_error,
       a.coverage, a.unit, a.heats, a.grade_mean_mae, a.ridge_mae, a.gain, a.gain_low, a.gain_high,
       a.replicate_mae, a.replicates, d.simulated, a.wild_results, a.bounds, a.estimated_mae
FROM model_metric a
JOIN model m ON m.id = a.model_id
JOIN dataset d ON d.id = m.dataset_id
