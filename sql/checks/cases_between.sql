-- One row per snapshot inside the window and customer who is in the snapshots before and after it.
WITH seen AS (
    SELECT khh, MIN(origin) AS origin, BIT_OR(CAST(1 AS BIGINT) << place) AS places
    FROM {entries}
    JOIN snapshot_days ON snapshot_days.day = rq
    GROUP BY khh
)

SELECT khh, origin, day AS month, day, TRUE AS expected, (places >> place) & 1 = 1 AS found
FROM seen
CROSS JOIN snapshot_days
WHERE place > 0 AND (places >> GREATEST(place - 1, 0)) & 5 = 5
