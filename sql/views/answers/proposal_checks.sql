-- Was an adopted proposal followed, and what saving and pass rate came beside those promised?
SELECT r.id AS run_id, r.created_at, r.author, r.method, a.proposal_run_id, a.rank, c.adoption_id,
       a.since, c.until, c.headline, f.position, f.figure, f.name, f.unit, f.before, f.promised,
       f.actual, f.low, f.high, f.heats, f.verdict
FROM analysis_run r
JOIN adoption_check c ON c.analysis_run_id = r.id
JOIN adoption a ON a.id = c.adoption_id
JOIN adoption_figure f ON f.analysis_run_id = r.id AND f.adoption_id = c.adoption_id
