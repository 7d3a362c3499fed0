-- One row per customer who has {a_balance} or whose cash does not add up. A journal without trades cannot
-- add up for those who trade.
SELECT
    khh, cash_origin AS origin, CAST(NULL AS DATE) AS month, CAST(NULL AS DATE) AS day,
    TRUE AS expected, {found} AS found
FROM (SELECT *, khh NOT IN (SELECT khh FROM cash_breaks) AS adds_up FROM khxfzl)
WHERE ({a_balance} OR NOT adds_up) AND (:journal_has_trades OR jycs = 0 AND jjgx = 0)
