-- One row per customer with cash lent by repo, and one per customer with products. Both are in yuan already.
SELECT
    khh, CAST(1 AS DECIMAL(10, 8)) AS rate, closing_products IS NOT NULL AS has_products, closing_products,
    COALESCE(opening_lent, opening_products) AS opening_placed,
    COALESCE(closing_lent, closing_products) AS closing_placed
FROM (SELECT * FROM lent UNION ALL BY NAME SELECT * FROM products) AS placements
