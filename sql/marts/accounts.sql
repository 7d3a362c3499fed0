-- One row per customer, cash account and currency: both balances, and what moved between them.
WITH entries AS (
    SELECT
        khh, zjzh, bz, origin,
        CASE WHEN rq = :opening THEN cash END AS opening_cash,
        CASE WHEN rq = :closing THEN cash END AS closing_cash,
        CASE WHEN rq = :opening THEN debt END AS opening_debt,
        CASE WHEN rq = :closing THEN debt END AS closing_debt
    FROM balances

    UNION ALL BY NAME

    SELECT
        khh, zjzh, bz, moved, memo, traded, transferred, paid_in, transfer_count,
        CASE WHEN rq > :recent THEN transferred END AS recently_transferred
    FROM cash_flows
    WHERE rq > :opening AND rq <= :closing

    UNION ALL BY NAME

    SELECT
        khh, zjzh, bz, amount AS moved,
        CASE WHEN is_transfer THEN amount END AS transferred,
        CASE WHEN amount > 0 THEN transferred END AS paid_in,
        CASE WHEN is_transfer AND is_first AND (original_rq > :opening OR by_wording AND is_orphan) THEN -1 END
            AS transfer_count,
        -- Undoing an older deposit of this window is not a recent withdrawal.
        CASE WHEN original_rq > :opening AND original_rq <= :recent THEN NULL WHEN rq > :recent THEN transferred END
            AS recently_transferred
    FROM reversals
),

summed AS (
    SELECT
        khh, zjzh, bz, MIN(origin) AS origin,
        SUM(opening_cash) AS opening_cash, SUM(closing_cash) AS closing_cash,
        SUM(opening_debt) AS opening_debt, SUM(closing_debt) AS closing_debt,
        SUM(moved) AS moved, SUM(memo) AS memo, SUM(traded) AS traded, SUM(transferred) AS transferred,
        SUM(paid_in) AS paid_in, SUM(recently_transferred) AS recently_transferred,
        SUM(transfer_count) AS transfer_count
    FROM entries
    GROUP BY khh, zjzh, bz
)

SELECT summed.*, currency, rate
FROM summed
JOIN rates ON rates.bz = summed.bz
