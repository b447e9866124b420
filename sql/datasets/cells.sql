-- What is each row's value of each parameter? The mean of its offers; a text only if they agree.
SELECT row, parameter_id,
       if(min(value) = max(value), min(value), avg(value)) AS value,
       if(min(text_value) = max(text_value), min(text_value), NULL) AS text_value,
       bool_or(bound) AS bound, min(value) AS lowest, max(value) AS highest
FROM offers
GROUP BY row, parameter_id
