-- One row: the totals of the marts, and khxfzl's own.
SELECT *
FROM
    (
        SELECT SUM(CAST(amount AS DECIMAL(22, 4)) * rate) AS reversing_amount
        FROM reversals JOIN rates ON rates.bz = reversals.bz WHERE is_transfer
    ),
    (SELECT SUM(opening_lent) AS opening_lent, SUM(closing_lent) AS closing_lent FROM lent),
    (SELECT SUM(opening_products) AS opening_products, SUM(closing_products) AS closing_products FROM products),
    (
        SELECT SUM(CAST(worth AS DECIMAL(22, 4)) * rate) AS listed_products
        FROM product_holdings JOIN rates ON rates.bz = product_holdings.bz WHERE rq = :closing
    ),
    (SELECT SUM(earned) AS other_revenue, SUM(ROUND(earned, 2)) AS rounded_revenue FROM other_revenue),
    (SELECT COUNT(*) AS on_list FROM customer_list),
    (SELECT COUNT(*) AS broken_accounts FROM cash_breaks),
    (
        SELECT
            COUNT(*) AS customers, COUNT_IF(listed) AS listed, COUNT_IF(has_account) AS with_accounts,
            MAX(STRLEN(khh)) AS longest_number, MIN(STRLEN(khh)) AS shortest_number,
            SUM(zczz1) AS zczz1, SUM(zczz2) AS zczz2, SUM(jycs) AS jycs, SUM(jjgx) AS jjgx,
            SUM(cqcs) AS cqcs, SUM(cqce) AS cqce, SUM(zqce) AS zqce, SUM(fill_count) AS filled_rows
        FROM khxfzl
    )
