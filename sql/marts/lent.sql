-- One row per customer with cash lent by repo over either snapshot, beyond what their holdings show of it.
-- Loans are whole thousands. A row's amount also has the commission, or the interest, which is profit.
WITH movements AS (
    SELECT khh, rq, SUM(amount * CAST(rate AS DOUBLE)) AS amount  -- a row and its reversal cancel
    FROM (
        SELECT khh, rq, bz, amount FROM cash_events WHERE zydm IN :repos AND czlsh IS NULL
        UNION ALL
        SELECT khh, rq, bz, amount FROM reversals WHERE zydm IN :repos
    ) AS repo_rows
    JOIN rates ON rates.bz = repo_rows.bz
    WHERE rq > :opening AND rq <= :closing
    GROUP BY khh, rq, ABS(amount)
    HAVING SUM(amount) <> 0
),

sized AS (
    SELECT
        khh, rq, amount,
        CASE WHEN ABS(amount) % 1000 <= 0.03 * ABS(amount) THEN FLOOR(ABS(amount) / 1000) * 1000 ELSE ABS(amount) END
            AS principal
    FROM movements
),

loans AS (SELECT khh, rq, principal FROM sized WHERE amount < 0),

-- Interest on a large loan passes a thousand, so a return takes its size from a loan that it fits.
events AS (
    SELECT khh, rq, principal AS lent FROM loans
    UNION ALL
    SELECT
        r.khh, r.rq,
        -CASE
            WHEN r.amount BETWEEN latest.principal AND 1.003 * latest.principal THEN latest.principal
            WHEN r.amount <= 1.03 * nearest.principal THEN nearest.principal
            ELSE r.principal
        END
    FROM (SELECT * FROM sized WHERE amount > 0) AS r
    ASOF LEFT JOIN (SELECT khh, rq, MAX(principal) AS principal FROM loans GROUP BY khh, rq) AS latest
        ON latest.khh = r.khh AND latest.rq < r.rq
    ASOF LEFT JOIN (SELECT DISTINCT khh, principal FROM loans) AS nearest
        ON nearest.khh = r.khh AND nearest.principal <= r.amount
),

-- What comes back without having gone out was lent before the opening. A day's returns precede its loans.
-- No repo runs longer than 182 days.
pooled AS (
    SELECT
        khh,
        GREATEST(-COALESCE(MIN(CASE WHEN rq <= :opening + 190 THEN running END), 0), 0) AS at_opening,
        GREATEST(
            LEAST(at_opening + SUM(lent), SUM(CASE WHEN lent > 0 AND rq > :closing - 190 THEN lent ELSE 0 END)), 0
        ) AS at_closing
    FROM (SELECT *, SUM(lent) OVER (PARTITION BY khh ORDER BY rq, lent) AS running FROM events)
    GROUP BY khh
),

sizes AS (SELECT *, ROUND(20 * LN(ABS(lent) + 1)) AS size FROM events),  -- in steps of 5%

-- A customer whose loans overlap all year never shows them all at once, but does so size by size. That holds
-- only if every loan finds its return, but for those within a quarter of either end of a long window.
by_size AS (
    SELECT
        khh,
        GREATEST(-MIN(running), 0) AS at_opening,
        at_opening + SUM(lent) AS at_closing,
        at_opening = GREATEST(-MIN(CASE WHEN rq <= :opening + 100 THEN running ELSE 0 END), 0)
            AND at_closing <= SUM(CASE WHEN lent > 0 AND rq > :closing - 100 THEN lent ELSE 0 END) AS is_matched
    FROM (SELECT *, SUM(lent) OVER (PARTITION BY khh, size ORDER BY rq, lent) AS running FROM sizes)
    WHERE :closing > :opening + 300
    GROUP BY khh, size
),

balances_lent AS (
    SELECT
        khh,
        COALESCE(laddered.at_opening, pooled.at_opening) AS at_opening,
        COALESCE(laddered.at_closing, pooled.at_closing) AS at_closing
    FROM pooled
    LEFT JOIN (
        SELECT khh, SUM(at_opening) AS at_opening, SUM(at_closing) AS at_closing
        FROM by_size
        GROUP BY khh
        HAVING BOOL_AND(is_matched)
    ) AS laddered USING (khh)
),

shown AS (
    SELECT
        khh,
        SUM(CASE WHEN rq = :opening THEN ABS(repo_value) * rate END) AS at_opening,
        SUM(CASE WHEN rq = :closing THEN ABS(repo_value) * rate END) AS at_closing
    FROM holdings
    JOIN rates ON rates.bz = holdings.bz
    WHERE repo_value <> 0
    GROUP BY khh
)

SELECT
    l.khh,
    CAST(GREATEST(l.at_opening - COALESCE(shown.at_opening, 0), 0) AS DECIMAL(18, 2)) AS opening_lent,
    CAST(GREATEST(l.at_closing - COALESCE(shown.at_closing, 0), 0) AS DECIMAL(18, 2)) AS closing_lent
FROM balances_lent AS l
LEFT JOIN shown ON shown.khh = l.khh
WHERE opening_lent > 0 OR closing_lent > 0
