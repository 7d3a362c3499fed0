-- One row per entry of the orders. Channels are numbered in code-point order.
SELECT
    khh, rate, TRUE AS has_orders, trade_count, fill_count, turnover, last_trade,
    CASE WHEN rq > :recent THEN trade_count ELSE 0 END AS recent_trades,
    CAST(traded_days AS UINTEGER) AS traded_days,
    STRUCT_PACK(choice := channel, uses := trade_count, last_used := last_trade) AS main_channel
FROM trades
JOIN rates USING (bz)
LEFT JOIN channels USING (wtfs)
WHERE rq > :opening AND rq <= :closing
