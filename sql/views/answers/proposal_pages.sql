-- What stood on each page that was written for signing a proposal?
SELECT r.id AS run_id, r.created_at, r.author, r.model_id, g.proposal_run_id, g.rank, p.saving,
       g.tonnage, g.yearly_saving, g.change, g.money, g.risk, g.evidence, g.unknowns, g.trial
FROM analysis_run r
JOIN proposal_page g ON g.analysis_run_id = r.id
JOIN proposal p ON p.analysis_run_id = g.proposal_run_id AND p.position = g.rank
