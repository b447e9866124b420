-- Which model did better in each comparison, on heats that neither learned from?
SELECT * FROM model_comparisons ORDER BY run_id, property
