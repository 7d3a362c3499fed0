-- One row per customer with a balance, a holding or any row in one month. Amounts are yuan, rounded to the
-- fen. Deposits and withdrawals are both positive, and net of their reversals. `moved` is securities moved
-- in, net, and `traded` the cash that trades brought, which is negative for net buying.
WITH entries AS (
    SELECT khh, bz, cash - debt AS cash FROM balances WHERE rq = :closing
    UNION ALL BY NAME
    SELECT khh, bz, market_value FROM holdings WHERE rq = :closing
    UNION ALL BY NAME
    SELECT khh, bz, paid_in AS deposits, paid_in - transferred AS withdrawals, traded, transfer_count
    FROM cash_flows WHERE rq > :opening AND rq <= :closing
    UNION ALL BY NAME
    SELECT
        khh, bz, LEAST(amount, 0) AS deposits, -GREATEST(amount, 0) AS withdrawals,
        CASE WHEN is_first AND original_rq > :opening THEN -1 END AS transfer_count
    FROM reversals WHERE is_transfer AND rq > :opening
    UNION ALL BY NAME
    SELECT khh, bz, {basis} AS commission FROM fees WHERE rq > :opening AND rq <= :closing
    UNION ALL BY NAME
    SELECT khh, bz, turnover, trade_count, traded_days, last_trade FROM trades WHERE rq > :opening AND rq <= :closing
    UNION ALL BY NAME
    SELECT khh, bz, moved FROM moves WHERE rq > :opening AND rq <= :closing
),

by_currency AS (
    SELECT
        khh, bz,
        CAST(SUM(cash) AS DECIMAL(22, 4)) AS cash, CAST(SUM(market_value) AS DECIMAL(26, 12)) AS market_value,
        SUM(commission) AS commission, SUM(turnover) AS turnover, SUM(deposits) AS deposits,
        SUM(withdrawals) AS withdrawals, SUM(moved) AS moved, SUM(traded) AS traded,
        SUM(trade_count) AS trades, SUM(transfer_count) AS transfers,
        BIT_OR(traded_days) AS traded_days, MAX(last_trade) AS last_trade
    FROM entries
    GROUP BY khh, bz
),

-- Assets are summed exactly, to equal khxfzl's. A month's flows are small enough for floats to hold each fen.
by_customer AS (
    SELECT
        khh,
        COALESCE(SUM(cash * rate), 0) AS cash, COALESCE(SUM(market_value * rate), 0) AS market_value,
        COALESCE(SUM(CAST(COLUMNS('^(commission|turnover|deposits|withdrawals|moved|traded)$') AS DOUBLE)
            * CAST(rate AS DOUBLE)), 0) AS '\1',
        SUM(trades) AS trades, SUM(transfers) AS transfers,
        BIT_OR(traded_days) AS traded_days, MAX(last_trade) AS last_trade
    FROM by_currency
    JOIN rates ON rates.bz = by_currency.bz
    GROUP BY khh
)

SELECT
    by_customer.khh,
    CASE WHEN :has_assets THEN
        CAST(CAST(ROUND(cash + market_value, 2) + COALESCE(closing_lent, 0) AS DECIMAL(18, 2)) AS DOUBLE)
    END AS assets,
    CASE WHEN :has_assets THEN ROUND(CAST(market_value AS DOUBLE), 2) END AS holdings,
    ROUND(commission, 2) AS commission,
    CASE WHEN :has_turnover THEN ROUND(turnover, 2) END AS turnover,
    ROUND(deposits, 2) AS deposits, ROUND(withdrawals, 2) AS withdrawals,
    ROUND(moved, 2) AS moved, ROUND(traded, 2) AS traded,
    CAST(COALESCE(trades, 0) AS INTEGER) AS trades,
    CAST(GREATEST(COALESCE(transfers, 0), 0) AS INTEGER) AS transfers,
    CAST(COALESCE(BIT_COUNT(traded_days), 0) AS INTEGER) AS active_days,
    last_trade
FROM by_customer
LEFT JOIN lent ON lent.khh = by_customer.khh
ORDER BY by_customer.khh
