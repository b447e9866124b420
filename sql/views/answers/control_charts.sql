-- Where did each heat lie against its control limits, in each stored run of `chart`?
SELECT r.id AS run_id, r.created_at, r.author, r.model_id, p.name, p.unit, p.position, p.heat,
       p.time, p.grade, p.value, p.centre, p.low, p.high, p.signal, p.ewma, p.ewma_low,
       p.ewma_high, p.ewma_signal, p.reference, p.error, p.error_centre, p.error_low,
       p.error_high, p.error_signal, p.cause, p.dimension, p.tests, p.bound, p.sample_id
FROM chart_point p
JOIN analysis_run r ON r.id = p.analysis_run_id
