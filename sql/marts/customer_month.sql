-- One row per customer with a balance, a holding or any row in one month. Amounts are yuan, rounded to the
-- fen. Deposits and withdrawals are both positive, and net of their reversals. `moved` is securities moved
-- in, net, and `traded` the cash that trades brought, which is negative for net buying.
WITH held AS (
    -- Assets are summed exactly, to equal khxfzl's.
    SELECT khh, ROUND(SUM(value * rate), 2) AS assets, SUM(holdings * CAST(rate AS DOUBLE)) AS holdings
    FROM (
        SELECT khh, bz, CAST(cash - debt AS DECIMAL(26, 12)) AS value FROM balances WHERE rq = :closing
        UNION ALL BY NAME
        SELECT khh, bz, market_value AS value, CAST(market_value AS DOUBLE) AS holdings
        FROM holdings WHERE rq = :closing
    ) AS snapshots
    JOIN rates ON rates.bz = snapshots.bz
    GROUP BY khh
),

-- A month's flows are small enough for floats to hold each fen.
float_rates AS (SELECT bz, CAST(rate AS DOUBLE) AS rate FROM rates),

paid AS (
    SELECT
        khh, SUM(deposits * rate) AS deposits, SUM(withdrawals * rate) AS withdrawals,
        SUM(traded * rate) AS traded, SUM(transfer_count) AS transfers
    FROM (
        SELECT khh, bz, paid_in AS deposits, COALESCE(paid_in, 0) - transferred AS withdrawals, traded, transfer_count
        FROM cash_flows WHERE rq > :opening AND rq <= :closing
        UNION ALL
        SELECT
            khh, bz, LEAST(amount, 0), -GREATEST(amount, 0), NULL,
            CASE WHEN is_first AND original_rq > :opening THEN -1 END
        FROM reversals WHERE is_transfer AND rq > :opening
    ) AS movements
    JOIN float_rates USING (bz)
    GROUP BY khh
),

charged AS (
    SELECT khh, SUM({basis} * rate) AS commission
    FROM fees JOIN float_rates USING (bz) WHERE rq > :opening AND rq <= :closing GROUP BY khh
),

earning AS (
    SELECT khh, SUM(earned * rate) AS other_revenue
    FROM earnings JOIN float_rates USING (bz) WHERE rq > :opening AND rq <= :closing GROUP BY khh
),

ordered AS (
    SELECT
        khh, SUM(turnover * rate) AS turnover, SUM(trade_count) AS trades,
        BIT_COUNT(BIT_OR(traded_days)) AS active_days, MAX(last_trade) AS last_trade
    FROM trades JOIN float_rates USING (bz) WHERE rq > :opening AND rq <= :closing GROUP BY khh
),

carried AS (
    SELECT khh, SUM(moved * rate) AS moved
    FROM moves JOIN float_rates USING (bz) WHERE rq > :opening AND rq <= :closing GROUP BY khh
)

SELECT
    khh,
    CASE
        WHEN :has_assets THEN CAST(COALESCE(assets, 0) + COALESCE(closing_lent, 0) + COALESCE(closing_products, 0) AS DOUBLE)
    END AS assets,
    CASE WHEN :has_assets THEN ROUND(COALESCE(holdings, 0), 2) END AS holdings,
    ROUND(COALESCE(commission, 0), 2) AS commission,
    ROUND(COALESCE(other_revenue, 0), 2) AS other_revenue,
    CASE WHEN :has_turnover THEN ROUND(COALESCE(turnover, 0), 2) END AS turnover,
    ROUND(COALESCE(deposits, 0), 2) AS deposits,
    ROUND(COALESCE(withdrawals, 0), 2) AS withdrawals,
    ROUND(COALESCE(moved, 0), 2) AS moved,
    ROUND(COALESCE(traded, 0), 2) AS traded,
    CAST(COALESCE(trades, 0) AS INTEGER) AS trades,
    CAST(GREATEST(COALESCE(transfers, 0), 0) AS INTEGER) AS transfers,
    CAST(COALESCE(active_days, 0) AS INTEGER) AS active_days,
    last_trade
FROM held
FULL JOIN paid USING (khh)
FULL JOIN charged USING (khh)
FULL JOIN ordered USING (khh)
FULL JOIN carried USING (khh)
FULL JOIN earning USING (khh)
FULL JOIN (SELECT * FROM products WHERE closing_products > 0) AS invested USING (khh)
LEFT JOIN lent USING (khh)
ORDER BY khh
