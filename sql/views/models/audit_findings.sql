-- What did each audit of each model find?
SELECT r.model_id, r.id AS run_id, r.created_at AS audited_at, a.subject, a.status, a.detail,
       r.author
FROM audit_result a
JOIN analysis_run r ON r.id = a.analysis_run_id
