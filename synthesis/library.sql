-- A small database to try `synth from-db` on. See synthesis/README.md.
CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT);
CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    author_id INTEGER NOT NULL REFERENCES authors (id),
    shelf TEXT NOT NULL,
    price NUMERIC(8, 2) NOT NULL,
    copies INTEGER NOT NULL
);

INSERT INTO authors (name, country) VALUES
    ('Jane Austen', 'England'), ('Charles Dickens', 'England'), ('Mark Twain', 'United States'),
    ('Jules Verne', 'France'), ('Leo Tolstoy', 'Russia'), ('Herman Melville', 'United States'),
    ('Victor Hugo', 'France'), ('Mary Shelley', 'England'), ('Franz Kafka', 'Bohemia'),
    ('Oscar Wilde', 'Ireland'), ('Henrik Ibsen', 'Norway'), ('Edith Wharton', 'United States');

INSERT INTO books (title, author_id, shelf, price, copies) VALUES
    ('Emma', 1, 'A1', 8.50, 3), ('Persuasion', 1, 'A2', 7.25, 2),
    ('Bleak House', 2, 'B1', 11.00, 4), ('Hard Times', 2, 'B2', 6.75, 1),
    ('Roughing It', 3, 'C1', 9.40, 5), ('A Tramp Abroad', 3, 'C2', 10.10, 6),
    ('The Mysterious Island', 4, 'D1', 12.30, 7), ('Five Weeks in a Balloon', 4, 'D2', 5.90, 2),
    ('Anna Karenina', 5, 'E1', 13.60, 8), ('Resurrection', 5, 'E2', 9.95, 3),
    ('Moby-Dick', 6, 'F1', 10.80, 9), ('Typee', 6, 'F2', 6.20, 1),
    ('Les Misérables', 7, 'G1', 15.00, 4), ('Ninety-Three', 7, 'G2', 8.15, 5),
    ('Frankenstein', 8, 'H1', 7.70, 10), ('The Last Man', 8, 'H2', 9.05, 6),
    ('The Trial', 9, 'J1', 8.90, 7), ('The Castle', 9, 'J2', 9.35, 8),
    ('Salome', 10, 'K1', 4.99, 9), ('An Ideal Husband', 10, 'K2', 5.45, 11),
    ('Hedda Gabler', 11, 'L1', 6.60, 12), ('Peer Gynt', 11, 'L2', 7.05, 2),
    ('Ethan Frome', 12, 'M1', 5.15, 3), ('The House of Mirth', 12, 'M2', 8.80, 13);
