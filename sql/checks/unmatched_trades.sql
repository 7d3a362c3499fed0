-- Customers whose last trade has no fee row on or after its day, or who paid for trades and have no order.
SELECT khh, jycs, jjgx, CAST(last_trade AS VARCHAR), CAST(last_fee AS VARCHAR), COUNT(*) OVER () AS row_count
FROM khxfzl
WHERE last_trade > COALESCE(last_fee, :opening) AND last_trade <= :last_charged OR jycs = 0 AND traded <> 0
ORDER BY jycs DESC, khh
LIMIT :most
