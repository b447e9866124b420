-- How much of a property's scatter lies between grades, periods and heats, and within a heat?
SELECT r.id AS run_id, r.created_at, s.property, s.source, s.sd, s.share, s.sd_low, s.sd_high,
       s.share_within_grade, s.unit, r.author
FROM analysis_run r
JOIN variance_source s ON s.analysis_run_id = r.id
