-- One row per account whose opening cash plus journal is not its closing cash, with or without the memo rows.
SELECT
    khh, MIN(CASE WHEN :by_account THEN zjzh ELSE '' END) AS zjzh, currency,
    COALESCE(SUM(opening_cash), 0) AS opening_cash,
    COALESCE(SUM(moved), 0) AS moved,
    COALESCE(SUM(closing_cash), 0) AS closing_cash,
    SUM(gap) AS difference
FROM accounts
JOIN rates USING (bz)
-- An account's number and currency may be spelt differently from table to table, so a spelling that does not
-- add up alone is then taken with the customer's others.
WHERE khh IN (SELECT khh FROM accounts GROUP BY khh, zjzh, bz HAVING SUM(gap) <> 0)
GROUP BY khh, CASE WHEN :by_account THEN LTRIM(zjzh, '0') END, currency
HAVING ABS(difference) >= 0.005 AND ABS(difference + COALESCE(SUM(memo), 0)) >= 0.005
