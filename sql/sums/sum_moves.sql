-- One row per entry of the securities moved in or out.
SELECT khh, rate, TRUE AS has_moves, moved, CASE WHEN rq > :recent THEN moved ELSE 0 END AS recently_moved
FROM moves
JOIN rates USING (bz)
WHERE rq > :opening AND rq <= :closing
