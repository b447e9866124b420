-- What share of a property's variance within a grade does each process step explain?
SELECT r.model_id, r.id AS run_id, r.created_at, s.property, s.step, s.share, r.author
FROM analysis_run r
JOIN variance_step s ON s.analysis_run_id = r.id
