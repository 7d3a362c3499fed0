-- One row per customer and month in which {witness} or {checked} shows trading. Every query of cases says
-- whether rows are `expected` and whether they are `found`.
SELECT khh, {origin} AS origin, month, CAST(NULL AS DATE) AS day, {witness} <> 0 AS expected, {checked} <> 0 AS found
FROM activity
