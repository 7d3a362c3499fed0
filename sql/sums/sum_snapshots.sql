-- One row per balance or holding at either end. Each query of this folder is added up by customer, in the
-- way that its columns' types say: see etl/ledger/months/roll.py.
SELECT
    khh, rate,
    CASE WHEN rq = :opening THEN worth ELSE 0 END AS opening_assets,
    CASE WHEN rq = :closing THEN worth ELSE 0 END AS closing_assets,
    CASE WHEN rq = :opening AND NOT is_cash THEN worth ELSE 0 END AS opening_holdings,
    CASE WHEN rq = :closing AND NOT is_cash THEN worth ELSE 0 END AS closing_holdings,
    rq = :opening AND is_cash AS has_opening_balance,
    rq = :closing AND is_cash AS has_closing_balance,
    rq = :opening AND NOT is_cash AS has_opening_holdings,
    rq = :closing AND NOT is_cash AS has_closing_holdings,
    CASE WHEN rq = :closing THEN position_count ELSE -position_count END AS positions_gained,
    CASE WHEN is_cash THEN origin END AS cash_origin,
    CASE WHEN NOT is_cash THEN origin END AS holdings_origin
FROM (
    SELECT khh, rq, bz, origin, CAST(cash - debt AS DECIMAL(26, 12)) AS worth, 0 AS position_count, TRUE AS is_cash
    FROM balances
    UNION ALL
    SELECT khh, rq, bz, origin, market_value, position_count, FALSE
    FROM holdings
) AS snapshots
JOIN rates USING (bz)
