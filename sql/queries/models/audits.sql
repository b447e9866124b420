-- What did each model's newest audit find?
SELECT model_id, audited_at, subject, status, detail
FROM audit_findings
WHERE run_id IN (SELECT max(run_id) FROM audit_findings GROUP BY model_id)
ORDER BY model_id, subject
