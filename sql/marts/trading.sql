-- One row per customer with an order in the window. Channels are numbered in code-point order.
WITH by_channel AS (
    SELECT
        khh, channel,
        SUM(trade_count) AS trades,
        SUM(CASE WHEN rq > :recent THEN trade_count ELSE 0 END) AS recent_trades,
        SUM(fill_count) AS filled_rows,
        SUM(ROUND(CAST(turnover AS DOUBLE) * CAST(rate AS DOUBLE) * 100)) AS fen,  -- which add alike in any order
        MAX(last_trade) AS last_used
    FROM trades
    JOIN rates ON rates.bz = trades.bz
    LEFT JOIN channels ON channels.wtfs = trades.wtfs
    WHERE rq > :opening AND rq <= :closing
    GROUP BY khh, channel
)

SELECT
    khh,
    CAST(SUM(trades) AS INTEGER) AS jycs,
    CAST(SUM(recent_trades) AS INTEGER) AS recent_jycs,
    CAST(SUM(filled_rows) AS INTEGER) AS filled_rows,
    SUM(fen) / 100 AS turnover,
    MAX(last_used) AS last_trade,
    -- The most trades, then the later day, then the lower number.
    ARG_MAX(channel, (CAST(trades AS BIGINT) * 100000 + (last_used - DATE '1970-01-01')) * 1000 - channel) AS channel
FROM by_channel
GROUP BY khh
