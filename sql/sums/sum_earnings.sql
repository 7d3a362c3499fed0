-- One row per entry of the other revenue.
SELECT khh, rate, TRUE AS has_earnings, earned
FROM earnings
JOIN rates USING (bz)
WHERE rq > :opening AND rq <= :closing
