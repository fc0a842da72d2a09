import pytest

import gym_agents
from gym_agents import InputError
from gym_agents.synthesis.from_db.reading.copying import read_source
from tests.support.commands import ROOT

PLAIN = 'id,name,zip,price,since\n1,Zoë,01067,1234.50,2024-03-25\n2,"Lee, Al",20095,7.25,\n'
ROWS = [
    {"id": 1, "name": "Zoë", "zip": "01067", "price": 123450, "since": "2024-03-25"},
    {"id": 2, "name": "Lee, Al", "zip": "20095", "price": 725, "since": None},
]
GERMAN = "id;name;zip;price;since\r\n1;Zoë;01067;1.234,50;25.03.2024\r\n2;Lee, Al;20095;7,25;\r\n"


def read(tmp_path, encoding="utf-8", **files):
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_bytes(text.encode(encoding))
    return read_source(tmp_path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8-sig"),
        (GERMAN, "cp1252"),
        (PLAIN.replace("since\n", "since\n,,,(EUR),\n").replace("\n1,", "\n1.0,"), "utf-8"),
        (PLAIN.replace("1234.50", "1.2345E+03"), "utf-8"),
        (GERMAN.replace(";", "\t"), "utf-16"),
        (f"sep=;\r\nKunden 2024;;;;\r\n;;;;\r\n{GERMAN}\r\nTotal;;;1.241,75;\r\n", "cp1252"),
        ("Customers, March\n\n" + PLAIN.replace("\n", "\n\n"), "utf-8"),
        (PLAIN.replace("1234.50", '"$1,234.50"').replace("2024-03-25", "3/25/2024"), "utf-8"),
        (PLAIN.replace("7.25,", "7.25,N/A").replace("\n", ",\n"), "utf-8"),
    ],
)
def test_a_file_gives_the_same_rows_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, encoding, people=text).rows == {"people": ROWS}


def test_skipped_lines_and_mixed_columns_are_reported(tmp_path):
    rows = "".join(f"{number},{number * 3}\n" for number in range(9))
    source = read(tmp_path, parts=f"Parts\nid,weight\n{rows}9,heavy\n")
    assert source.rows["parts"][1]["weight"] == "3"
    assert [line.split(" (")[0] for line in source.left_out] == [
        "line 1 of parts.csv",
        "the type of weight in parts.csv",
    ]


def test_a_column_with_two_readings_follows_the_files_other_columns(tmp_path):
    source = read(tmp_path, t="id;weight;size;start;end\n1;1.250;0,5;01/02/2024;25/02/2024\n")
    assert source.rows["t"] == [
        {"id": 1, "weight": 1250, "size": 0.5, "start": "2024-02-01", "end": "2024-02-25"}
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;weight\n1;7\n2;1.250\n", r"line 3: the weight '1.250' may be 1.250 or 1250"),
        ("id,day\n1,01/02/2024\n", "line 2: day '01/02/2024' may be 2024-02-01 or 2024-01-02"),
        ("id,name\n1,Al\n2,Lee, Al\n3,Bo\n", "line 3: there are 3 values"),
        ('id,name\n1,Al\n2,"Lee\n3,Bo\n', "line 3: a quote is out of place"),
        ("1,Al\n2,Bo\n", "line 1: this looks like data"),
        ("id,name,Name\n1,Al,Bo\n", "two columns are named"),
        ("\n", "is empty"),
    ],
)
def test_a_file_that_could_be_misread_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, t=text)


def test_keys_and_references_are_inferred_from_names_and_values(tmp_path):
    source = read(
        tmp_path,
        staff="Staff No,name,Manager ID\n007,Al,\n120,Bo,007\n",
        teams="id,name\n1,Owls\n2,Elks\n",
        seats="team_id,Staff No\n1,120\n2,120\n",
        games="id,team,referee_id\n1,Elks,1\n2,Elks,2\n",
    )
    links = {
        (name, *each.columns, each.table)
        for name, table in source.tables.items()
        for each in table.references
    }
    assert links == {
        ("staff", "manager_id", "staff"),
        ("seats", "team_id", "teams"),
        ("seats", "staff_no", "staff"),
        ("games", "team_id", "teams"),
    }
    assert source.tables["seats"].key == ("team_id", "staff_no")
    assert source.rows["seats"][0] == {"team_id": 1, "staff_no": "120"}
    assert source.rows["games"][0]["team_id"] == 2
    assert "a reference for games.referee_id (no file's key fits it)" in source.left_out


def test_the_example_folder_gives_a_world(tmp_path):
    assert gym_agents.synth_from_db(ROOT / "synthesis" / "garden", tmp_path, tasks=40).tasks == 40


def test_a_workbook_saved_by_google_sheets_keeps_its_keys_and_references(tmp_path):
    visits = "".join(f"{number},{('Rex', 'Milo')[number % 2]},{number * 5}\n" for number in range(1, 9))
    (tmp_path / "Vet Clinic - Visits.csv").write_text(f"Appt #,Pet,Fee\n{visits}")
    (tmp_path / "Vet Clinic - Pets.csv").write_text("Name,Pet ID,Visit\nRex,1,soon\nMilo,2,late\n")
    report = gym_agents.synth_from_db(tmp_path, tmp_path / "out", tasks=2)
    assert report.tables == ["pets: key name", "visits: key appt; pet refers to pets"]
    assert "a reference for Pets.Visit (no file's key fits it)" in report.left_out
