-- Who adopted which proposal from when, or ended it? Of each period's records, the newest holds.
SELECT a.id AS adoption_id, a.created_at, a.author, a.proposal_run_id, a.period, a.rank, x.grade,
       a.since, a.until, a.tonnage, a.reason, p.saving AS promised_saving, x.chance AS promised_chance,
       a.id = (SELECT max(n.id) FROM adoption n
               WHERE n.proposal_run_id = a.proposal_run_id AND n.period = a.period) AS is_newest
FROM adoption a
JOIN proposal p ON p.analysis_run_id = a.proposal_run_id AND p.position = a.rank
JOIN predicted_row x ON x.analysis_run_id = a.proposal_run_id AND x.position = a.rank
