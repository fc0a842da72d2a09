-- A small shop with checks, a status and a flag, to try `synth from-db` on. It has no rows: they are made up.
CREATE TYPE order_status AS ENUM ('pending', 'approved', 'shipped', 'delivered', 'cancelled');

CREATE TABLE customers (
    id SERIAL PRIMARY KEY,
    first_name TEXT NOT NULL,
    last_name TEXT NOT NULL,
    email TEXT NOT NULL UNIQUE CHECK (email LIKE '%@%'),
    tier TEXT NOT NULL CHECK (tier IN ('basic', 'silver', 'gold')),
    credit_limit NUMERIC(9, 2) NOT NULL CHECK (credit_limit BETWEEN 100 AND 5000),
    active BOOLEAN NOT NULL DEFAULT true
);

CREATE TABLE products (
    id SERIAL PRIMARY KEY,
    name TEXT NOT NULL,
    price NUMERIC(8, 2) NOT NULL CHECK (price > 0),
    units_in_stock INTEGER NOT NULL CHECK (units_in_stock >= 0)
);

CREATE TABLE orders (
    id SERIAL PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    status order_status NOT NULL DEFAULT 'pending',
    order_date DATE NOT NULL,
    due_date DATE NOT NULL,
    shipping_fee NUMERIC(6, 2) NOT NULL,
    CHECK (due_date >= order_date)
);

CREATE TABLE order_lines (
    order_id INTEGER REFERENCES orders,
    product_id INTEGER REFERENCES products,
    quantity INTEGER NOT NULL CHECK (quantity > 0),
    PRIMARY KEY (order_id, product_id)
);
