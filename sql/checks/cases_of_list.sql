-- One row per customer with a closing balance. A list may be older than the newest accounts, so these
-- count only if they had a balance at the opening too.
SELECT
    khh, cash_origin AS origin, CAST(NULL AS DATE) AS month, CAST(NULL AS DATE) AS day,
    TRUE AS expected, listed AS found
FROM khxfzl
WHERE has_closing_balance AND (listed OR has_opening_balance)
