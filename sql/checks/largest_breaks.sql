-- The accounts that do not add up, the largest difference first.
SELECT * FROM cash_breaks ORDER BY ABS(difference) DESC, khh, zjzh, currency LIMIT :most
