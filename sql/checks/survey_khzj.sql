-- One row per piece, day and currency of the cash snapshots. Each survey is one pass over its table, and
-- gives the row counts, totals, codes and days that the reconciliation holds khxfzl against.
SELECT piece, rq, bz, COUNT(*) AS row_count, SUM(net_cash) AS amount, MAX(unreadable) AS unreadable
FROM balances
GROUP BY piece, rq, bz
