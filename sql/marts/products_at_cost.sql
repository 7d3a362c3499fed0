-- One row per customer with money in products, where no cpcc says what they are worth: what went in, less
-- what came back. More may come back than was seen to go in. Up to a tenth more is a gain, and beyond that
-- it was held from before the journal began.
WITH ends AS (
    SELECT
        khh,
        SUM(CASE WHEN rq <= :opening THEN bought ELSE 0 END) AS net_at_opening,
        -LEAST(MIN(CASE WHEN rq <= :opening THEN running ELSE 0 END), 0) AS surplus_at_opening,
        SUM(bought) AS net_at_closing,
        -LEAST(MIN(running), 0) AS surplus_at_closing,
        SUM(CASE WHEN rq > :opening THEN GREATEST(bought, 0) ELSE 0 END) AS put_in
    FROM product_flows
    WHERE rq <= :closing
    GROUP BY khh
),

costs AS (
    SELECT
        khh, put_in, net_at_opening + surplus_at_opening AS at_opening,
        net_at_closing + surplus_at_closing AS at_closing, surplus_at_closing - surplus_at_opening AS surplus
    FROM ends
)

SELECT
    khh,
    CAST(at_opening + CASE WHEN surplus > 0.1 * (at_opening + put_in) THEN surplus ELSE 0 END AS DECIMAL(18, 2))
        AS opening_products,
    CAST(at_closing AS DECIMAL(18, 2)) AS closing_products
FROM costs
WHERE opening_products > 0 OR closing_products > 0
