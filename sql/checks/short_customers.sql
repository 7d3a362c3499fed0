-- Parts of {table} with customer numbers shorter than :digits, and whether others kept their zeros.
SELECT part, MAX(CASE WHEN SUBSTRING(khh, 1, 1) = '0' THEN 1 ELSE 0 END) AS has_zeros
FROM {table}
WHERE khh >= '0' AND khh < ':'
GROUP BY part
HAVING MIN(LENGTH(khh)) < :digits
ORDER BY part
