-- Reports.
SELECT p."order", sum(c.price * (1 - c.n / 10.0)) AS revenue, avg(c.n), count(*)
FROM child c, "Parent" p, part
WHERE p.id = c."parent id" AND part.child = c.id AND (p.note LIKE 'a%' OR part.line BETWEEN 1 AND 2)
GROUP BY 1 ORDER BY revenue DESC, 1;
SELECT n, count(*) FROM (
  SELECT p.id, count(c.id) FROM "Parent" p LEFT OUTER JOIN child c ON p.id = c."parent id" AND p.note NOT LIKE '%x%' GROUP BY p.id
) AS per_parent (id, n) GROUP BY n;
WITH revenue (parent, total) AS (SELECT "parent id", sum(price) FROM child GROUP BY 1)
SELECT p.id, total FROM "Parent" p, revenue WHERE p.id = parent AND total = (SELECT max(total) FROM revenue);
SELECT sum(price) / 7.0 FROM child c WHERE n < (SELECT 2 * avg(line) FROM part WHERE child = c.id);
SELECT extract(year FROM ts) AS year, sum(CASE WHEN kind IN ('a', '') THEN amount ELSE 0 END)
FROM event e WHERE EXISTS (SELECT * FROM part WHERE child = e.child) AND NOT (kind = 'b' OR line = 3) GROUP BY year;
SELECT kind, line, grouping(kind), sum(amount) FROM event GROUP BY ROLLUP (kind, line);
SELECT kind, string_agg(line::text, ',' ORDER BY line) FROM event GROUP BY kind HAVING kind <> 'b';
SELECT c.n, (array_agg(part.line ORDER BY part.line))[1] FROM child c JOIN part ON part.child = c.id GROUP BY c.n;
SELECT * FROM (SELECT kind, count(*) FROM event GROUP BY kind) d WHERE kind LIKE 'a%';

-- Libraries.
SELECT "pg_temp"."child"."id", "pg_temp"."child"."n" FROM "pg_temp"."child"
WHERE "pg_temp"."child"."parent id" IN (SELECT "t1"."id" FROM "pg_temp"."Parent" AS "t1" WHERE "t1"."id" IS NOT NULL)
ORDER BY "pg_temp"."child"."id" ASC, n LIMIT 5 OFFSET 0;
SELECT a.n, a.day FROM awkward a INNER JOIN child c ON (a.n = c.n) WHERE a.n = 1 OR c.price > 0;
SELECT 1 AS one FROM part WHERE (child, line) IN (SELECT child, line FROM event) LIMIT 1;
WITH child AS (SELECT * FROM pg_temp.child WHERE n > 1), final AS (SELECT a.id FROM child a JOIN child b USING (n))
SELECT * FROM final JOIN pg_temp.child USING (id);
SELECT id FROM child WHERE n::bigint IN (SELECT line FROM part);

-- USING.
SELECT * FROM event JOIN part USING (child, line);
SELECT child, line, part.*, event.line FROM part LEFT JOIN event USING (line, child) WHERE event.ts IS NULL;
SELECT DISTINCT code, p.id FROM "Parent" p JOIN child USING (code) JOIN child other USING (code);
SELECT * FROM event, "Parent" a JOIN "Parent" b USING (id) WHERE event.child = id;
SELECT count(*) FROM part, child c JOIN event e ON line = c.n;

-- Names.
SELECT a2 FROM (SELECT id AS a, code AS a, n AS a2 FROM child) d;
SELECT value + 1 FROM part ORDER BY value DESC, 1 LIMIT 3;
SELECT -id, n AS value FROM child ORDER BY value, 1 LIMIT 3;
SELECT d.left FROM (SELECT left(note, 1) FROM "Parent") d;
SELECT n FROM (SELECT n::text FROM child) d;
SELECT id::text FROM child UNION SELECT note FROM "Parent" ORDER BY id;

-- A key stands for the other columns of its table.
SELECT p.id, p.note, count(*) FROM keyed p JOIN child c ON c."parent id" = p.id WHERE p.note = 'a' OR c.n = 1 GROUP BY p.id;
SELECT p.id, p.note, count(DISTINCT c.n) FROM keyed p JOIN child c ON c."parent id" = p.id GROUP BY p.id;
SELECT p.id, p.note, count(*) FROM keyed p, child c WHERE p.id = 1 OR c.n = 1 GROUP BY p.id, ROLLUP (p.note);

-- An aggregate of outer columns alone belongs to the outer query.
SELECT (SELECT count(*) FROM part), (SELECT count(*) FROM part WHERE c.n > 1) FROM child c;
SELECT ARRAY(SELECT max(line) FROM part WHERE child = c.id) FROM child c;

-- Types and collations.
SELECT m FROM (SELECT n, max(single) AS m FROM awkward GROUP BY n) d WHERE m IN (0.1, 0.3);
SELECT m FROM (SELECT n, max(single) AS m FROM awkward GROUP BY n) d WHERE m = 0.1 OR m = 0.3 OR m = 0.2 UNION ALL SELECT 1;
SELECT single FROM awkward EXCEPT SELECT exact FROM awkward;
SELECT day FROM awkward INTERSECT SELECT moment FROM awkward;
SELECT * FROM (SELECT day FROM awkward UNION ALL SELECT moment FROM awkward) d WHERE day >= '2020-01-01 12:00';
SELECT * FROM (SELECT bytewise FROM awkward UNION ALL SELECT alphabetic FROM awkward) d WHERE bytewise < 'b';
SELECT bytewise FROM awkward UNION ALL SELECT alphabetic FROM awkward WHERE n > 3 ORDER BY 1 LIMIT 2;
SELECT n FROM awkward WHERE alphabetic > ANY (SELECT bytewise FROM awkward);

-- Aggregates of one table, which are respelled in their own text.
SELECT e.kind AS k, count(*) AS "end" FROM event AS e WHERE e.ts >= now() - '1h'::interval AND (line = 1 OR line = 2) GROUP BY k -- last
;
SELECT upper(kind), sum(amount) FROM event WHERE ts > now() - interval '2 hours' GROUP BY 1 ORDER BY 2;
SELECT kind AS line, max(amount) FROM event WHERE ts > now() - interval '2 hours' GROUP BY kind, line;
SELECT count(*) FROM event WHERE line BETWEEN 1 AND 2 AND ts > now() - interval '2 hours' OR kind IS DISTINCT FROM 'a' AND true;
