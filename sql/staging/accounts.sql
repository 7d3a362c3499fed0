-- One row per customer, cash account and currency: both balances and what moved between them.
WITH entries AS (
    SELECT
        khh, zjzh, bz,
        CASE WHEN rq = :opening THEN cash ELSE 0 END AS opening_cash,
        0 AS moved,
        CASE WHEN rq = :closing THEN cash ELSE 0 END AS closing_cash
    FROM balances
    WHERE rq IN (:opening, :closing)

    UNION ALL

    SELECT khh, zjzh, bz, 0, SUM(fsje), 0
    FROM zjbd
    WHERE czlsh IS NULL AND rq > :opening AND rq <= :closing
    GROUP BY khh, zjzh, bz

    UNION ALL

    SELECT khh, zjzh, bz, 0, amount, 0 FROM reversals
)

SELECT
    khh, currency,
    MIN(zjzh) AS zjzh,
    SUM(opening_cash) AS opening_cash,
    SUM(moved) AS moved,
    SUM(closing_cash) AS closing_cash,
    SUM(closing_cash - opening_cash - moved) AS difference
FROM entries
JOIN rates ON rates.bz = entries.bz
GROUP BY khh, TRIM(LEADING '0' FROM zjzh), currency
