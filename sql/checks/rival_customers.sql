-- Rows of the customer list that describe one customer in different ways.
SELECT piece, place, khh, NULL AS rq, khh AS shown, COUNT(*) OVER (PARTITION BY piece) AS row_count
FROM khjbzl
WHERE khh IN (SELECT khh FROM customer_list GROUP BY khh HAVING COUNT(*) > 1)
ORDER BY piece, khh, place
LIMIT :most
