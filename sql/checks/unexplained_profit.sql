-- Customers whose profit looks like securities that came or went with no record in zqbd: holdings that
-- changed without a trade, or a gain or loss out of all proportion to the money put in.
WITH invested AS (
    SELECT khxfzl.*, GREATEST(zczz1, 0) + paid_in + GREATEST(zqce, 0) AS put_in
    FROM khxfzl
)

SELECT khh, zczz1, zczz2, cqce, jycs, ndyk, COUNT(*) OVER () AS row_count
FROM invested
WHERE (jycs = 0 AND holdings_changed AND ABS(ndyk) >= 1000)
    OR (ABS(ndyk) >= 10000 AND (ndyk > 3 * put_in OR ndyk < -0.9 * put_in))
ORDER BY ABS(ndyk) DESC, khh
LIMIT :most
