-- One row per entry of the fees.
SELECT khh, rate, {basis} AS commission, rq AS last_fee
FROM fees
JOIN rates USING (bz)
WHERE rq > :opening AND rq <= :closing
