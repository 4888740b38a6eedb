-- Tables that the adapter was not designed for, beside those of pgbench -i.
CREATE SCHEMA "Field Work";
CREATE TYPE "Field Work"."Grade" AS ENUM ('poor', 'fair', 'good');

CREATE TABLE "Field Work"."Sites" (
  "Site ID" uuid PRIMARY KEY,
  "select" varchar(20) NOT NULL UNIQUE,
  "say ""when""" date,
  "Größe" real,
  "Grade" "Field Work"."Grade",
  bid int REFERENCES pgbench_branches,
  notes json
);
INSERT INTO "Field Work"."Sites"
SELECT md5(i::text)::uuid, CASE WHEN i % 7 = 0 THEN 'O''Hare ' ELSE '100%_' END || i, date '2020-01-01' + nullif(i % 50, 0),
  i * 0.1, (enum_range(NULL::"Field Work"."Grade"))[i % 4], nullif(i % 2, 0), '{}'
FROM generate_series(1, 500) i;

CREATE TABLE "Field Work"."order" (
  id bigint,
  "Taken At" timestamp NOT NULL,
  "Site ID" uuid NOT NULL REFERENCES "Field Work"."Sites",
  aid int REFERENCES pgbench_accounts,
  "user" smallint,
  "a.b" numeric,
  tags text[],
  done boolean,
  PRIMARY KEY (id, "Taken At")
) PARTITION BY RANGE ("Taken At");
CREATE TABLE "Field Work"."order 2020" PARTITION OF "Field Work"."order" FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
CREATE TABLE "Field Work"."order since" PARTITION OF "Field Work"."order" DEFAULT;
CREATE INDEX ON "Field Work"."order" ("Site ID");
INSERT INTO "Field Work"."order"
SELECT i, timestamp '2020-01-01' + i * interval '1 hour', md5((1 + i % 400)::text)::uuid, nullif(i % 9, 0) * 1000,
  32767 - i % 30, nullif(i % 1000, 0) / 8.0 - 50, ARRAY['t' || i % 5], i % 3 = 0
FROM generate_series(1, 20000) i;

CREATE TABLE not_for_guests (id int PRIMARY KEY);
ANALYZE;

CREATE ROLE guest LOGIN PASSWORD 'hunter2 &c';
GRANT USAGE ON SCHEMA "Field Work" TO guest;
GRANT SELECT ON ALL TABLES IN SCHEMA public, "Field Work" TO guest;
REVOKE SELECT ON not_for_guests FROM guest;

-- Planning a call of this ends the backend.
CREATE FUNCTION fatal() RETURNS boolean IMMUTABLE LANGUAGE plpgsql
  AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(10); END';
