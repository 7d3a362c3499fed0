-- One row per group of the cases that has misses: by branch, file, month and day, and for the customers
-- whose numbers lie beyond the last one found, as when a sorted file is cut short. A null is "all".
WITH placed AS (
    SELECT cases.*, NULLIF(yyb, '') AS branch, cases.khh > last_found AS beyond
    FROM cases
    LEFT JOIN (SELECT month, MAX(khh) AS last_found FROM cases WHERE found GROUP BY month) AS ends
        ON ends.month IS NOT DISTINCT FROM cases.month
    LEFT JOIN customer_list ON customer_list.khh = cases.khh
),

finest AS (
    SELECT
        branch, origin, beyond, month, day,
        COUNT_IF(expected) AS cases,
        COUNT_IF(expected AND NOT found) AS missed,
        COUNT_IF(found AND NOT expected) AS unexpected,
        MIN(khh) FILTER (expected AND NOT found) AS first_khh,
        MAX(khh) FILTER (expected AND NOT found) AS last_khh
    FROM placed
    GROUP BY ALL
)

SELECT
    branch, origin, beyond, month, day,
    CAST(SUM(cases) AS BIGINT) AS cases,
    CAST(SUM(missed) AS BIGINT) AS missed,
    CAST(SUM(unexpected) AS BIGINT) AS unexpected,
    MIN(first_khh) AS first_khh, MAX(last_khh) AS last_khh,
    COUNT(*) OVER () AS groups
FROM finest
GROUP BY GROUPING SETS ((), (branch), (origin), (beyond)), ROLLUP (month, day)
HAVING (GROUPING(branch) = 1 OR branch IS NOT NULL) AND (GROUPING(origin) = 1 OR origin IS NOT NULL)
    AND (GROUPING(beyond) = 1 OR beyond) AND (GROUPING(month) = 1 OR month IS NOT NULL)
    AND (GROUPING(day) = 1 OR day IS NOT NULL)
QUALIFY SUM(missed) > 0
ORDER BY ALL
