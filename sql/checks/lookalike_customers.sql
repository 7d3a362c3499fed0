-- Customer numbers that differ only in leading zeros, where the customer list does not have them all.
WITH known AS (
    SELECT khh, TRUE AS listed FROM customer_list
    UNION ALL
    SELECT khh, FALSE FROM khxfzl WHERE NOT listed
)

SELECT MIN_BY(khh, LENGTH(khh)) AS shortest, MAX_BY(khh, LENGTH(khh)) AS longest
FROM known
GROUP BY TRIM(LEADING '0' FROM khh)
HAVING COUNT(*) > 1 AND NOT BOOL_AND(listed)
ORDER BY longest
