-- Customers with money or rows who are missing from the customer list, the largest first.
SELECT khh, zczz1, zczz2, jjgx, COUNT(*) OVER () AS row_count
FROM khxfzl
WHERE NOT listed
ORDER BY GREATEST(zczz1, zczz2) DESC, khh
LIMIT :most
