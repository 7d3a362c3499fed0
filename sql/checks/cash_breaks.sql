-- Accounts whose opening cash plus journal is not their closing cash, the largest difference first.
SELECT khh, zjzh, currency, opening_cash, moved, closing_cash, difference
FROM accounts
WHERE ABS(difference) >= 0.005
ORDER BY ABS(difference) DESC, khh, zjzh, currency
LIMIT :most
