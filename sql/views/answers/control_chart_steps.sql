-- When did the level step, how far and why, in each stored run of `chart`?
SELECT r.id AS run_id, r.created_at, r.author, r.model_id, s.name, s.unit, s.position, s.heat,
       s.time, s.earliest_heat, s.earliest_time, s.latest_heat, s.latest_time, s.size, s.low,
       s.high, s.error_size, s.error_low, s.error_high, s.gradual, s.cause
FROM chart_step s
JOIN analysis_run r ON r.id = s.analysis_run_id
