-- One row per customer with products at either end of the window. An end that has no cpcc of its own takes
-- another day's, and the cash that went into products between the two days.
WITH parts AS (
    SELECT
        khh,
        CASE WHEN rq = :valued_for_opening THEN CAST(worth AS DECIMAL(22, 4)) * rate END AS at_opening,
        CASE WHEN rq = :valued_for_closing THEN CAST(worth AS DECIMAL(22, 4)) * rate END AS at_closing
    FROM product_holdings
    JOIN rates ON rates.bz = product_holdings.bz
    UNION ALL
    SELECT
        khh,
        bought * (CAST(rq <= :opening AS INTEGER) - CAST(rq <= :valued_for_opening AS INTEGER)),
        bought * (CAST(rq <= :closing AS INTEGER) - CAST(rq <= :valued_for_closing AS INTEGER))
    FROM product_flows
)

SELECT
    khh,
    CAST(GREATEST(SUM(at_opening), 0) AS DECIMAL(18, 2)) AS opening_products,
    CAST(GREATEST(SUM(at_closing), 0) AS DECIMAL(18, 2)) AS closing_products
FROM parts
GROUP BY khh
HAVING opening_products > 0 OR closing_products > 0
