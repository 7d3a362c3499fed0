-- One row per account whose opening cash plus journal is not its closing cash, with or without the memo rows.
SELECT
    khh, MIN(CASE WHEN :by_account THEN zjzh ELSE '' END) AS zjzh, currency,
    SUM(COALESCE(opening_cash, 0)) AS opening_cash,
    SUM(COALESCE(moved, 0)) AS moved,
    SUM(COALESCE(closing_cash, 0)) AS closing_cash,
    SUM(gap) AS difference
FROM (
    SELECT *, COALESCE(closing_cash, 0) - COALESCE(opening_cash, 0) - COALESCE(moved, 0) AS gap FROM accounts
) AS each_spelling
-- An account's number and currency may be spelt differently from table to table.
WHERE khh IN (
    SELECT khh FROM accounts WHERE COALESCE(closing_cash, 0) <> COALESCE(opening_cash, 0) + COALESCE(moved, 0)
)
GROUP BY khh, CASE WHEN :by_account THEN LTRIM(zjzh, '0') END, currency
HAVING ABS(difference) >= 0.005 AND ABS(difference + COALESCE(SUM(memo), 0)) >= 0.005
