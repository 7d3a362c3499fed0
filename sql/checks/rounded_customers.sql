-- Customer numbers that look like what Excel, which keeps 15 digits, leaves of a longer number.
WITH long_numbers AS (
    SELECT
        khh,
        listed OR ((has_opening_balance OR has_closing_balance) AND NOT :has_list) AS known,
        REGEXP_FULL_MATCH(khh, '\d{15}0+')
            OR (LENGTH(khh) > 16 AND CAST(TRY_CAST(TRY_CAST(khh AS DOUBLE) AS HUGEINT) AS VARCHAR) = khh) AS round
    FROM khxfzl
    WHERE LENGTH(khh) > 15 AND REGEXP_FULL_MATCH(khh, '\d+')
)

SELECT khh
FROM long_numbers
QUALIFY round AND (
    (NOT known AND COUNT(*) OVER (PARTITION BY LEFT(khh, 14)) > 1)
    OR (BOOL_AND(round) OVER () AND SUM(LENGTH(khh) - 15) OVER () >= 3)
)
ORDER BY khh
LIMIT :most
