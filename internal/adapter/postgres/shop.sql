-- Every row is a function of its number, and the clock stands still.
CREATE FUNCTION now() RETURNS timestamptz STABLE PARALLEL SAFE
  RETURN timestamptz '2025-06-01 12:00:00+00';
-- A number from 0 to n - 1: each as likely, or the low ones far more so.
CREATE FUNCTION pick(i integer, salt integer, n integer) RETURNS integer IMMUTABLE
  RETURN ((hashint4extended(i, salt) & 2147483647) % n)::integer;
CREATE FUNCTION skewed(i integer, salt integer, n integer) RETURNS integer IMMUTABLE
  RETURN pick(i, salt, 1 + pick(i, -salt, n));

CREATE TABLE regions (
  id integer NOT NULL,
  name text COLLATE "C" NOT NULL,
  zone text COLLATE "C" NOT NULL,
  tax_rate numeric(4, 3)
);
INSERT INTO regions
SELECT i, 'region-' || (100 + i),
  (ARRAY['north', 'south', 'east', 'west', 'central'])[1 + pick(i, 1, 5)],
  nullif(pick(i, 2, 6), 0) * 0.04
FROM generate_series(1, 40) i;

CREATE TABLE customers (
  id integer NOT NULL,
  email text COLLATE "C" NOT NULL,
  region_id integer NOT NULL,
  referrer_id integer,
  segment text COLLATE "C" NOT NULL,
  birth_year integer,
  credit numeric(8, 2),
  joined_at timestamptz NOT NULL
);
INSERT INTO customers
SELECT i, 'c' || (10000 + i * 7919 % 10007) || '@example.com',
  1 + skewed(i, 3, 36),
  CASE WHEN pick(i, 4, 3) = 0 THEN 1 + pick(i, 5, i) END,
  (ARRAY['retail', 'business', 'student', 'staff'])[1 + skewed(i, 6, 4)],
  CASE WHEN pick(i, 7, 5) > 0 THEN 1945 + pick(i, 8, 60) END,
  CASE WHEN pick(i, 9, 2) > 0 THEN skewed(i, 10, 500000) * 0.01 END,
  now() - interval '400 days' - (10000 - i) * interval '2 hours'
FROM generate_series(1, 10000) i;

CREATE TABLE products (
  id integer NOT NULL,
  sku text COLLATE "C" NOT NULL,
  origin_id integer,
  category text COLLATE "C" NOT NULL,
  price numeric(8, 2) NOT NULL,
  weight double precision,
  active boolean NOT NULL
);
INSERT INTO products
SELECT i, 'sku-' || (1000 + i * 997 % 2003),
  CASE WHEN pick(i, 11, 4) > 0 THEN 1 + pick(i, 12, 40) END,
  (ARRAY['books', 'food', 'clothes', 'toys', 'garden', 'tools', 'music', 'sports',
    'health', 'office', 'pets', 'cars'])[1 + skewed(i, 13, 12)],
  1 + skewed(i, 14, 40000) * 0.01,
  CASE WHEN pick(i, 15, 10) > 0 THEN (1 + skewed(i, 16, 800)) * 0.125 END,
  pick(i, 17, 10) > 0
FROM generate_series(1, 2000) i;

CREATE TABLE orders (
  id integer NOT NULL,
  customer_id integer NOT NULL,
  ship_region_id integer,
  status text COLLATE "C" NOT NULL,
  priority integer NOT NULL,
  coupon text COLLATE "C",
  total numeric(10, 2) NOT NULL,
  placed_at timestamptz NOT NULL,
  shipped_at timestamptz
);
INSERT INTO orders
SELECT i, 1 + skewed(i, 18, 10000),
  CASE WHEN pick(i, 19, 8) > 0 THEN 1 + skewed(i, 20, 40) END,
  (ARRAY['delivered', 'shipped', 'paid', 'returned', 'cancelled'])[1 + skewed(i, 21, 5)],
  1 + pick(i, 22, 5),
  CASE WHEN pick(i, 23, 5) = 0 THEN 'save-' || (10 + skewed(i, 24, 50)) END,
  5 + skewed(i, 25, 200000) * 0.01,
  now() - interval '7 days' - (40000 - i) * interval '13 minutes',
  CASE WHEN skewed(i, 21, 5) IN (0, 1, 3) THEN now() - (40000 - i) * interval '13 minutes' - pick(i, 26, 144) * interval '1 hour' END
FROM generate_series(1, 40000) i;

CREATE TABLE order_items (
  order_id integer NOT NULL,
  line integer NOT NULL,
  product_id integer NOT NULL,
  quantity integer NOT NULL,
  amount double precision NOT NULL,
  discount integer
);
INSERT INTO order_items
SELECT i / 8, i % 8, 1 + skewed(i, 27, 1900), 1 + skewed(i, 28, 20),
  (4 + skewed(i, 29, 4000)) * 0.25::double precision,
  CASE WHEN pick(i, 30, 4) = 0 THEN 5 * (1 + pick(i, 31, 10)) END
FROM generate_series(8, 8 * 40000 + 7) i
WHERE i % 8 BETWEEN 1 AND pick(i / 8, 32, 7);

CREATE TABLE page_views (
  id bigint NOT NULL,
  viewed_at timestamptz NOT NULL,
  customer_id integer,
  product_id integer NOT NULL,
  device text COLLATE "C" NOT NULL,
  campaign text COLLATE "C",
  duration_ms integer,
  scrolled double precision NOT NULL
);
INSERT INTO page_views
SELECT i, now() - (72000 - i) * interval '150 milliseconds',
  CASE WHEN pick(i, 33, 10) > 2 THEN 1 + pick(i, 34, 8000) END,
  1 + skewed(i, 35, 2000),
  (ARRAY['phone', 'desktop', 'tablet'])[1 + skewed(i, 36, 3)],
  CASE WHEN pick(i, 37, 3) = 0 THEN 'ad-' || (100 + skewed(i, 38, 300)) END,
  CASE WHEN pick(i, 39, 20) > 0 THEN skewed(i, 40, 30000) END,
  pick(i, 41, 1025) / 1024::double precision
FROM generate_series(1, 72000) i;

ALTER TABLE regions ADD PRIMARY KEY (id), ADD UNIQUE (name);
ALTER TABLE customers ADD PRIMARY KEY (id), ADD UNIQUE (email),
  ADD FOREIGN KEY (region_id) REFERENCES regions, ADD FOREIGN KEY (referrer_id) REFERENCES customers;
ALTER TABLE products ADD PRIMARY KEY (id), ADD UNIQUE (sku), ADD FOREIGN KEY (origin_id) REFERENCES regions;
ALTER TABLE orders ADD PRIMARY KEY (id),
  ADD FOREIGN KEY (customer_id) REFERENCES customers, ADD FOREIGN KEY (ship_region_id) REFERENCES regions;
ALTER TABLE order_items ADD PRIMARY KEY (order_id, line),
  ADD FOREIGN KEY (order_id) REFERENCES orders, ADD FOREIGN KEY (product_id) REFERENCES products;
ALTER TABLE page_views ADD PRIMARY KEY (id),
  ADD FOREIGN KEY (customer_id) REFERENCES customers, ADD FOREIGN KEY (product_id) REFERENCES products;

CREATE INDEX ON customers (region_id);
CREATE INDEX ON customers (birth_year);
CREATE INDEX ON products (category, price);
CREATE INDEX ON orders (customer_id);
CREATE INDEX ON orders (placed_at);
CREATE INDEX ON orders (total);
CREATE INDEX ON order_items (product_id);
CREATE INDEX ON page_views (viewed_at);
CREATE INDEX ON page_views (customer_id);

-- ANALYZE samples 300 rows for each unit of a table's largest statistics target. One
-- large target makes it read every row, so that nothing is left to chance, and the
-- other columns keep statistics of the usual size.
ALTER TABLE orders ALTER priority SET STATISTICS 1000;
ALTER TABLE order_items ALTER line SET STATISTICS 1000;
ALTER TABLE page_views ALTER device SET STATISTICS 1000;
