-- How far did each grade keep from its limits, in each stored run of `capability`?
SELECT r.id AS run_id, r.created_at, r.author, c.position, c.grade, c.condition, c.band,
       c.property, c.kind, c.unit, c.verdict, c.samples, c.heats, c.minimum, c.maximum, c.mean,
       c.sd, c.cpk, c.ppk, c.ppk_low, c.ppk_high, c.failed, c.expected_failures, c.failed_share,
       c.expected_share, c.misfit, c.characteristic, c.characteristic_side, c.lowest, c.p05,
       c.median, c.p95, c.highest, c.effective_samples, c.note
FROM capability_result c
JOIN analysis_run r ON r.id = c.analysis_run_id
