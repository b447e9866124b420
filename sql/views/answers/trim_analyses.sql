-- What was each ladle's analysis before its trim, what should it be after, and what were its limits?
SELECT r.id AS run_id, r.created_at, r.author, t.heat, t.grade,
       a.name, a.unit, a.present, a.trimmed, a.minimum, a.maximum, a.typed
FROM analysis_run r
JOIN ladle_trim t ON t.analysis_run_id = r.id
JOIN trim_analysis a ON a.analysis_run_id = r.id
