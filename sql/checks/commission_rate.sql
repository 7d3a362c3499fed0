-- One row: the median commission on a yuan of turnover, among the customers who have both.
SELECT COUNT(*) AS cases, MEDIAN(CAST(jjgx AS DOUBLE) / CAST(turnover AS DOUBLE)) AS rate
FROM khxfzl
WHERE jjgx > 0 AND turnover > 0
