-- One row for each table that the role can read by its bare name. The fuzzer's rewrites
-- rely on every fact here, so one that might not hold for what a query sees is left out.
WITH RECURSIVE
tables AS MATERIALIZED (
  SELECT c.oid, c.relname, c.relrowsecurity,
    -- Its children's rows are in it, and its constraints do not bind them.
    c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) AS inherited,
    coalesce(leaves.total, greatest(c.reltuples, 0))::float8 AS rows_held,
    leaves.largest, leaves.has_foreign
  FROM pg_class c
  JOIN pg_namespace n ON n.oid = c.relnamespace
  CROSS JOIN LATERAL (
    SELECT sum(greatest(l.reltuples, 0)::float8) AS total, (array_agg(l.oid ORDER BY l.reltuples DESC, l.relname))[1] AS largest,
      bool_or(l.relkind = 'f') AS has_foreign
    FROM pg_partition_tree(CASE WHEN c.relkind = 'p' THEN c.oid END) t JOIN pg_class l ON l.oid = t.relid
    WHERE t.isleaf
  ) leaves
  WHERE c.relkind IN ('r', 'p', 'm') AND c.relispopulated AND NOT c.relispartition
    AND n.nspname !~ '^pg_|^information_schema$'
    AND pg_table_is_visible(c.oid) AND has_table_privilege(c.oid, 'SELECT')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
),
-- Each type, with the type that it is a domain over.
bases (oid, base) AS (
  SELECT oid, oid FROM pg_type WHERE typtype IN ('b', 'e', 'r', 'm')
  UNION ALL
  SELECT t.oid, b.base FROM bases b JOIN pg_type t ON t.typbasetype = b.oid
),
ordered_scalars AS MATERIALIZED (
  SELECT oid, typarray FROM pg_type
  WHERE typtype IN ('e', 'r', 'm') OR oid IN ('varchar'::regtype, 'cidr'::regtype) OR oid IN (
    SELECT opcintype FROM pg_opclass WHERE opcdefault AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree'))
),
columns AS MATERIALIZED (
  SELECT a.attrelid, a.attnum, a.attname, a.attcollation, b.base,
    a.attnotnull AND NOT t.inherited AND t.has_foreign IS NOT TRUE AND NOT EXISTS (
      SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'n' AND conkey[1] = a.attnum AND NOT convalidated
    ) AS not_null,
    CASE
      WHEN b.base IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype) THEN 'INTEGER'
      WHEN b.base IN ('float4'::regtype, 'float8'::regtype, 'numeric'::regtype) THEN 'FLOAT'
      WHEN b.base IN ('text'::regtype, 'varchar'::regtype) AND co.collisdeterministic THEN 'STRING'
      WHEN b.base IN ('date'::regtype, 'timestamp'::regtype, 'timestamptz'::regtype) THEN 'TIMESTAMP'
      ELSE 'OTHER'
    END AS kind,
    format_type(b.base, -1) || coalesce(' COLLATE ' || co.oid::regcollation, '') AS sort_as
  FROM tables t
  JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
  JOIN bases b ON b.oid = a.atttypid
  LEFT JOIN pg_collation co ON co.oid = a.attcollation
  WHERE b.base IN (SELECT oid FROM ordered_scalars UNION SELECT typarray FROM ordered_scalars)
),
-- Autovacuum never analyses a partitioned table, so its largest partition may have to
-- stand in. Statistics that include children come before those that do not.
statistics AS MATERIALIZED (
  SELECT DISTINCT ON (t.oid, s.attname) t.oid, s.attname, s.n_distinct, s.null_frac, s.most_common_freqs,
    s.most_common_vals::text::text[] AS common, s.histogram_bounds::text::text[] AS bounds, c.oid = t.oid AS own
  FROM tables t
  CROSS JOIN LATERAL unnest(ARRAY[t.oid, t.largest]) source
  JOIN pg_class c ON c.oid = source
  JOIN pg_namespace n ON n.oid = c.relnamespace
  JOIN pg_stats s ON s.schemaname = n.nspname AND s.tablename = c.relname
  ORDER BY t.oid, s.attname, c.oid = t.oid DESC, s.inherited DESC
),
-- Arrays are taken apart before any join: a lateral one would be run once for each row.
index_parts AS MATERIALIZED (
  SELECT indexrelid, indrelid, indisprimary, indisunique AND indimmediate AS is_unique, indnkeyatts,
    unnest(indkey::int2[]) AS attnum, unnest(indclass::oid[]) AS class, unnest(indcollation::oid[]) AS coll,
    generate_series(1, indnkeyatts) AS position
  FROM pg_index WHERE indisvalid AND indpred IS NULL
),
-- One that is NOT ENFORCED is never validated.
foreign_key_parts AS MATERIALIZED (
  SELECT conname, conrelid, confrelid, conindid, cardinality(conkey) AS width,
    unnest(conkey) AS own, unnest(confkey) AS referenced, generate_series(1, cardinality(conkey)) AS position
  FROM pg_constraint f
  WHERE contype = 'f' AND convalidated AND NOT condeferrable
    AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = f.oid AND tgenabled NOT IN ('O', 'A'))
),
-- Whole B-trees of described columns, which compare as the columns themselves do.
indexes AS MATERIALIZED (
  SELECT i.indexrelid, i.indrelid, i.indisprimary, i.is_unique AND NOT t.inherited AS is_key,
    array_agg(c.attname ORDER BY i.position) AS columns
  FROM index_parts i
  JOIN tables t ON t.oid = i.indrelid
  JOIN columns c ON c.attrelid = t.oid AND c.attnum = i.attnum AND c.attcollation = i.coll
  JOIN pg_opclass o ON o.oid = i.class AND o.opcdefault
  JOIN pg_am m ON m.oid = o.opcmethod AND m.amname = 'btree'
  GROUP BY i.indexrelid, i.indrelid, i.indisprimary, i.is_unique, i.indnkeyatts, t.inherited
  HAVING count(*) = i.indnkeyatts
),
foreign_keys AS (
  SELECT f.conrelid, f.conname, parent.relname AS parent,
    array_agg(c.attname ORDER BY f.position) AS columns, array_agg(p.attname ORDER BY f.position) AS referenced
  FROM foreign_key_parts f
  JOIN tables child ON child.oid = f.conrelid AND NOT child.inherited
  JOIN tables parent ON parent.oid = f.confrelid AND NOT parent.relrowsecurity
  JOIN indexes i ON i.indexrelid = f.conindid AND i.is_key
  JOIN columns c ON c.attrelid = child.oid AND c.attnum = f.own
  JOIN columns p ON p.attrelid = parent.oid AND p.attnum = f.referenced
  GROUP BY f.conrelid, f.conname, f.width, parent.relname
  HAVING count(*) = f.width
)
SELECT t.relname, t.rows_held, c.list, i.list, f.list
FROM tables t
JOIN (
  SELECT c.attrelid, json_agg(json_build_object(
    'Name', c.attname, 'Kind', c.kind, 'NotNull', c.not_null, 'SortAs', c.sort_as,
    'Distinct', s.n_distinct, 'Common', s.common, 'Bounds', s.bounds,
    'HistogramShare', 1 - s.null_frac - (SELECT coalesce(sum(share), 0) FROM unnest(s.most_common_freqs) share),
    'BoundAges', CASE WHEN s.own AND c.base IN ('timestamp'::regtype, 'timestamptz'::regtype) THEN ARRAY(
      SELECT date_part('epoch', now()) - date_part('epoch', bound) FROM unnest(s.bounds::timestamptz[]) bound WHERE isfinite(bound)) END
  ) ORDER BY c.attnum) AS list
  FROM columns c LEFT JOIN statistics s ON s.oid = c.attrelid AND s.attname = c.attname
  GROUP BY c.attrelid
) c ON c.attrelid = t.oid
LEFT JOIN (
  SELECT indrelid, json_agg(json_build_object('Columns', columns, 'IsKey', is_key) ORDER BY indisprimary DESC, columns) AS list
  FROM indexes GROUP BY indrelid
) i ON i.indrelid = t.oid
LEFT JOIN (
  SELECT conrelid, json_agg(json_build_object('columns', columns, 'table', parent, 'referenced_columns', referenced) ORDER BY conname) AS list
  FROM foreign_keys GROUP BY conrelid
) f ON f.conrelid = t.oid
ORDER BY t.relname
