CREATE ROLE guest LOGIN;
CREATE SCHEMA other;
CREATE SCHEMA closed;
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE TYPE pair AS (a int, b json);
CREATE DOMAIN small AS int2;
CREATE DOMAIN smaller AS small;

CREATE TABLE "Mixed Case" (
  "Id" int PRIMARY KEY, dropped int, n smaller, f float8, s varchar(100), d date, m mood, b bool, a int[],
  j json, p point, x xml, c pair, js json[]
);
ALTER TABLE "Mixed Case" DROP dropped;
INSERT INTO "Mixed Case" VALUES
  (10, -2, 'NaN', 'it''s', 'infinity', 'glad', true, '{10}'),
  (9, 10, '-Infinity', 'NaN', '2020-02-01', 'sad', false, '{9,1}'),
  (100, 9, 1e20, repeat('long', 20), '2019-12-31', 'fine', true, NULL),
  (-1, NULL, 0.5, 'a, "b"', NULL, NULL, NULL, NULL);

CREATE TABLE keys (
  a int NOT NULL, b int, deferred int UNIQUE DEFERRABLE, partial int, computed int, invalid int, covering int,
  UNIQUE (b, a), UNIQUE (covering) INCLUDE (a)
);
CREATE UNIQUE INDEX ON keys (partial) WHERE a > 0;
CREATE UNIQUE INDEX ON keys (computed, (a + 1));
CREATE UNIQUE INDEX broken ON keys (invalid);
UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'broken'::regclass;
CREATE INDEX ON keys USING hash (b);

CREATE TABLE ancestor (id int PRIMARY KEY, up int REFERENCES "Mixed Case");
CREATE TABLE heir () INHERITS (ancestor);
CREATE TABLE guarded (id int PRIMARY KEY);
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE TABLE other.guarded (id int PRIMARY KEY);
CREATE TABLE closed.hidden (id int PRIMARY KEY);
CREATE VIEW seen AS TABLE keys;
CREATE MATERIALIZED VIEW unfilled AS TABLE keys WITH NO DATA;

CREATE TABLE other.parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE other.low PARTITION OF other.parted FOR VALUES FROM (0) TO (10);
CREATE TABLE other.high PARTITION OF other.parted DEFAULT;
INSERT INTO other.parted VALUES (1), (11), (12), (13);

CREATE TABLE unchecked (id int REFERENCES "Mixed Case");
ALTER TABLE unchecked DISABLE TRIGGER ALL;
CREATE TABLE links (
  a int, b int, parted int REFERENCES other.parted, deferred int REFERENCES "Mixed Case" DEFERRABLE,
  FOREIGN KEY (a, b) REFERENCES keys (a, b), FOREIGN KEY (a) REFERENCES ancestor, FOREIGN KEY (a) REFERENCES guarded,
  FOREIGN KEY (a) REFERENCES other.guarded, FOREIGN KEY (a) REFERENCES closed.hidden
);
ALTER TABLE links ADD FOREIGN KEY (b) REFERENCES "Mixed Case" NOT VALID;
DO $$ BEGIN
  IF current_setting('server_version_num')::int >= 180000 THEN
    EXECUTE 'ALTER TABLE links ADD FOREIGN KEY (a) REFERENCES "Mixed Case" NOT ENFORCED, ADD NOT NULL b NOT VALID';
  END IF;
END $$;

CREATE TABLE events AS
SELECT now() - i * interval '1 second' - interval '2 days' AS old, now() - i * interval '2 seconds' AS recent,
  now() + i * interval '1 second' AS future
FROM generate_series(1, 1001) i;

GRANT USAGE ON SCHEMA other TO guest;
GRANT SELECT ON ALL TABLES IN SCHEMA public, other, closed TO guest;
CREATE TABLE secret (id int PRIMARY KEY);
ALTER TABLE links ADD FOREIGN KEY (a) REFERENCES secret;
ANALYZE "Mixed Case", other.low, other.high, events;
