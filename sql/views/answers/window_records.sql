-- How did the past heats inside and outside each stored window fare?
SELECT r.model_id, r.id AS run_id, r.created_at, r.author, w.among, w.place, w.heats, w.share,
       w.failed_heats, w.tests, w.failed_tests, w.passed, w.low, w.high
FROM window_record w
JOIN analysis_run r ON r.id = w.analysis_run_id
