-- One row per customer and day on which {witness} or {checked} shows trading.
SELECT
    khh, {origin} AS origin, month, month + CAST(bit AS INTEGER) AS day,
    ({witness} >> bit) & 1 = 1 AS expected, ({checked} >> bit) & 1 = 1 AS found
FROM activity, range(31) AS days(bit)
WHERE (({witness} | {checked}) >> bit) & 1 = 1
