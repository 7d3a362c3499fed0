-- One row per customer who has {a_balance} or whose cash does not add up. A journal without trades cannot
-- add up for those who trade, and may lack interest and dividends too, which are a small part of assets.
WITH broken AS (SELECT khh, SUM(ABS(difference)) AS difference FROM cash_breaks GROUP BY khh),

judged AS (
    SELECT
        khxfzl.*, COALESCE(khrq > :opening, FALSE) AS is_new,
        difference IS NULL OR (NOT :journal_has_trades AND difference <= 0.1 * GREATEST(zczz1, zczz2, paid_in))
            AS adds_up
    FROM khxfzl
    LEFT JOIN broken ON broken.khh = khxfzl.khh
)

SELECT
    khh, cash_origin AS origin, CAST(NULL AS DATE) AS month, CAST(NULL AS DATE) AS day,
    TRUE AS expected, {found} AS found
FROM judged
WHERE ({a_balance} OR NOT adds_up AND {was_open}) AND (:journal_has_trades OR jycs = 0 AND jjgx = 0)
