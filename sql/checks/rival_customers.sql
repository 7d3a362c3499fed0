-- Rows of the customer list that describe one customer in different ways.
SELECT part, place, khh, NULL AS rq, khh AS shown, COUNT(*) OVER (PARTITION BY part) AS row_count
FROM khjbzl
WHERE khh IN (SELECT khh FROM customer_list GROUP BY khh HAVING COUNT(*) > 1)
ORDER BY part, khh, place
LIMIT :most
