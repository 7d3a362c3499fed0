-- One row per customer, cash account and currency: both balances and what moved between them.
WITH entries AS (
    SELECT
        khh, zjzh, bz,
        CASE WHEN rq = :opening THEN cash ELSE 0 END AS opening_cash,
        CASE WHEN rq = :closing THEN cash ELSE 0 END AS closing_cash,
        CASE WHEN rq = :opening THEN net_cash ELSE 0 END AS opening_net,
        CASE WHEN rq = :closing THEN net_cash ELSE 0 END AS closing_net,
        1 AS balances, 0 AS moved, 0 AS transferred, 0 AS recently_transferred, 0 AS transfers,
        0 AS reversed_amount, 0 AS transfers_undone
    FROM balances
    WHERE rq IN (:opening, :closing)

    UNION ALL

    SELECT
        khh, zjzh, bz, 0, 0, 0, 0, 0,
        SUM(fsje),
        SUM(CASE WHEN zydm IN :transfers THEN fsje ELSE 0 END),
        SUM(CASE WHEN rq > :recent AND zydm IN :transfers THEN fsje ELSE 0 END),
        -- A deposit below zero or a withdrawal above it is a reversal that does not name its row.
        SUM(CASE
            WHEN zydm IN :deposits THEN CASE WHEN fsje > 0 THEN 1 WHEN fsje < 0 THEN -1 ELSE 0 END
            WHEN zydm IN :withdrawals THEN CASE WHEN fsje < 0 THEN 1 WHEN fsje > 0 THEN -1 ELSE 0 END
            WHEN zydm IN :either_way AND fsje <> 0 THEN 1
            ELSE 0
        END),
        0, 0
    FROM zjbd
    WHERE czlsh IS NULL AND rq > :opening AND rq <= :closing
    GROUP BY khh, zjzh, bz

    UNION ALL

    SELECT
        khh, zjzh, bz, 0, 0, 0, 0, 0, amount, transferred, recently_transferred, -transfers_undone,
        transferred, transfers_undone
    FROM reversals
)

SELECT
    khh, currency, rate,
    MIN(zjzh) AS zjzh,
    SUM(balances) AS balances,
    SUM(opening_cash) AS opening_cash,
    SUM(moved) AS moved,
    SUM(closing_cash) AS closing_cash,
    SUM(closing_cash - opening_cash - moved) AS difference,
    SUM(transfers) AS transfers,
    SUM(transfers_undone) AS transfers_undone,
    CAST(SUM(opening_net) AS DECIMAL(22, 6)) AS opening_net,
    CAST(SUM(closing_net) AS DECIMAL(22, 6)) AS closing_net,
    CAST(SUM(transferred) AS DECIMAL(22, 6)) AS transferred,
    CAST(SUM(recently_transferred) AS DECIMAL(22, 6)) AS recently_transferred,
    CAST(SUM(reversed_amount) AS DECIMAL(22, 6)) AS reversed_amount
FROM entries
JOIN rates ON rates.bz = entries.bz
GROUP BY khh, TRIM(LEADING '0' FROM zjzh), currency, rate
