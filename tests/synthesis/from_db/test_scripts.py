import pytest

from gym_agents import InputError
from gym_agents.synthesis.from_db.reading import script
from gym_agents.synthesis.from_db.reading.copying import read_source

MYSQL = r"""-- MySQL dump 10.13
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `pets`;
CREATE TABLE `pets` (
  `id` int unsigned NOT NULL AUTO_INCREMENT,
  `name` varchar(20) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL COMMENT 'as called; at home',
  `kind` enum('cat','dog') DEFAULT 'cat',
  `fee` decimal(6,2) DEFAULT NULL,
  `tame` tinyint(1) NOT NULL DEFAULT '1',
  `mother_id` int unsigned DEFAULT NULL,
  `seen` timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  UNIQUE KEY `by_name` (`name`),
  KEY `by_mother` (`mother_id`),
  CONSTRAINT `fk` FOREIGN KEY (`mother_id`) REFERENCES `pets` (`id`) ON DELETE SET NULL,
  CONSTRAINT `pets_chk_1` CHECK ((`fee` >= 1.5))
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
LOCK TABLES `pets` WRITE;
INSERT INTO `pets` VALUES (1,'O\'Malley; jr','cat',12.50,1,NULL,NULL),(2,'a\\b','dog',NULL,0,1,NULL);
UNLOCK TABLES;
DELIMITER ;;
CREATE TRIGGER feed BEFORE INSERT ON pets FOR EACH ROW BEGIN SET NEW.fee = 2; END ;;
DELIMITER ;
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "dump.sql").write_bytes(text.encode(encoding))
    return read_source(tmp_path / "dump.sql")


def test_a_mysql_dump_keeps_its_rows_keys_and_rules(tmp_path):
    source = read(tmp_path, MYSQL)
    pets = source.tables["pets"]
    assert [list(row.values())[:6] for row in source.rows["pets"]] == [
        [1, "O'Malley; jr", "cat", 1250, 1, None],
        [2, "a\\b", "dog", None, 0, 1],
    ]
    assert (pets.key, pets.unique, pets.references[0].columns) == (("id",), (("name",),), ("mother_id",))
    assert (pets.column("kind").choices, pets.column("tame").type) == (("cat", "dog"), "boolean")
    assert [check.expression for check in source.checks["pets"]] == ["(row.fee >= 150)"]
    assert source.left_out == ["trigger feed"]


def test_a_serial_key_numbers_its_rows_as_postgres_would(tmp_path):
    text = """
    CREATE TABLE Teams (id SERIAL PRIMARY KEY, Name TEXT, founded DATE);
    CREATE TABLE players (id SERIAL PRIMARY KEY, team_id INT REFERENCES teams);
    INSERT INTO teams (name, founded) VALUES ('Owls', '1999-05-01'::date), ('Elks', NULL);
    INSERT INTO players (team_id) SELECT id FROM teams WHERE name = 'Elks';
    """
    source = read(tmp_path, text)
    assert source.rows["teams"][0] == {"id": 1, "name": "Owls", "founded": "1999-05-01"}
    assert source.rows["players"] == [{"id": 1, "team_id": 2}]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_saved_on_windows_is_read(tmp_path, encoding):
    text = "CREATE TABLE t (name TEXT); -- it's here\rINSERT INTO t VALUES ('Zoë; SERIAL::x')"
    assert read(tmp_path, text, encoding).rows["t"] == [{"row_id": 1, "name": "Zoë; SERIAL::x"}]


def test_the_real_clock_and_chance_do_not_reach_the_rows(tmp_path):
    text = """CREATE TABLE t (a DEFAULT CURRENT_TIMESTAMP, b DEFAULT (date('now', '+1 day')),
    c DEFAULT (random()));
    INSERT INTO t DEFAULT VALUES;"""
    [row] = read(tmp_path, text).rows["t"]
    assert (row["a"], row["b"]) == ("2026-01-01", "2026-01-02")
    assert read(tmp_path, text).rows["t"] == [row]


@pytest.mark.parametrize("statement", ["ATTACH '{}' AS other", "VACUUM INTO '{}'"])
def test_a_script_cannot_write_a_file(tmp_path, statement):
    with pytest.raises(InputError, match="line 2: a script may not open or write other files"):
        read(tmp_path, f"CREATE TABLE t (x);\n{statement.format(tmp_path / 'made.db')};")
    assert [path.name for path in tmp_path.iterdir()] == ["dump.sql"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CREATE TABLE t (x);\n\n/* a\nnote */ INSERT INTO u VALUES (1);", "line 4: no such table: u"),
        ("CREATE TABLE t (x);\n/* rows\nINSERT INTO t VALUES (1);", r"line 2: this /\* is never closed"),
        ("CREATE TABLE t (x);\nINSERT INTO t\nVALUES ('O'Hara');", "line 3: this ' is never closed"),
        ("CREATE TABLE t (x);\nGO\nINSERT INTO t VALUES (1);", "line 2: .*syntax error.*MySQL"),
        ("CREATE TABLE t (id SERIAL,\nx INT CHECK (x > ));", "line 2: this cannot be read as postgres"),
        ("CREATE TABLE t (x INT);\nCOPY t (x) FROM stdin;\n1\n2\t3\n\\.\n", "line 4: this row has 2 values"),
        ("CREATE TABLE t (x INT);\nCOPY t (x) FROM stdin;\n1\n", "line 2: .*cut short"),
        ("CREATE TABLE t (id SERIAL);\nDO $$ BEGIN NULL; END $$;", "line 2: .*DO .* is not supported"),
    ],
)
def test_a_faulty_script_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_script_is_bounded_in_time_and_size(tmp_path, monkeypatch):
    endless = (
        "PRAGMA max_page_count = 999999; CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
    )
    monkeypatch.setattr(script, "MAX_DATABASE_MB", 1)
    with pytest.raises(InputError, match="more than 1 MB"):
        read(tmp_path, f"{endless} SELECT zeroblob(1000) FROM n")
    monkeypatch.setattr(script, "MAX_SECONDS", 0.2)
    with pytest.raises(InputError, match=r"more than 0\.2 seconds"):
        read(tmp_path, f"{endless} SELECT count(*) FROM n")
    monkeypatch.setattr(script, "MAX_SCRIPT_MB", 1)
    with pytest.raises(InputError, match=r"holds 2 MB, and the limit .* is 1 MB"):
        read(tmp_path, " " * 2**21)
