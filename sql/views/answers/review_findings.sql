-- What did each quality review find? One that found nothing has a single row, without a rank.
SELECT r.id AS run_id, r.created_at, r.author, r.model_id, s.since, s.until, s.headline, s.is_quiet,
       f.rank, f.kind, f.is_change, f.grade, f.name, f.others, f.finding, f.details, f.next_step,
       f.stake, f.size, f.unit, f.heats, f.first_day, f.last_day, f.p_value
FROM analysis_run r
JOIN review_summary s ON s.analysis_run_id = r.id
LEFT JOIN review_finding f ON f.analysis_run_id = r.id
