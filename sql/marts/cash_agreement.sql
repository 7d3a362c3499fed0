-- One row per customer with a cash account or a cash movement, and how many accounts do not add up.
SELECT khh, COUNT(*) AS accounts, COUNT(CASE WHEN ABS(difference) >= 0.005 THEN 1 END) AS broken_accounts
FROM accounts
GROUP BY khh
