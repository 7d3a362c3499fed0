-- One row per customer, snapshot and currency of the products held off the exchange.
SELECT khh, rq, bz, SUM(zxsz) AS worth
FROM cpcc
GROUP BY khh, rq, bz
