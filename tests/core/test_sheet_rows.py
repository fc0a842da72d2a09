import pytest

from gym_agents import InputError
from gym_agents.core.sheets import read_sheet

STOCK = "title,price,cost\nLamp,10,5\nRug,20,8\n"
PEOPLE = "name,town,role\nAl,Rome,cook\nBo,Oslo,maid\n"


def read(tmp_path, text):
    """Give the first column's name and cells, and the numbers of the lines that were left out."""
    (tmp_path / "a.csv").write_text(text)
    left_out = []
    name, cells = next(iter(read_sheet(tmp_path / "a.csv", left_out).cells.items()))
    return [name, *cells], [int(each.split()[1]) for each in left_out]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("Stock list,,Printed on Monday\n" + STOCK, [1]),
        ("Stock list,,2024-03-01\n" + STOCK, [1]),
        ("Stock, March 2024\n" + STOCK, [1]),
        (STOCK.replace("cost\n", "cost\n,EUR,EUR\n"), [2]),
        (STOCK + "Total,30,13\n", [4]),
        (STOCK + "Total,31,\n", [4]),
        (STOCK.replace("Rug", "Subtotal,10,5\nRug") + "Subtotal,20,8\nGrand total,30,13\n", [3, 5, 6]),
        (STOCK + "\nPrices may change soon,,\n", [5]),
        (STOCK + "Source: the March count,,\n", [4]),
    ],
)
def test_what_stands_around_the_rows_is_left_out_and_reported(tmp_path, text, skipped):
    assert read(tmp_path, text) == (["title", "Lamp", "Rug"], skipped)


@pytest.mark.parametrize(
    "text",
    [
        "name,age,score\nAl,NA,NA\nBo,3,4\nCy,5,6\n",
        "question,a,b\nColour?,red,blue\nHalf of 4?,2,3\nHalf of 6?,3,4\n",
        "question,answer\nproduct,times\nsum,plus\n",
        "name,2020,2021\nAl,3,4\nBo,5,6\n",
        STOCK + "Big red chair,,\n",
        STOCK + "Total,7,3\n",
    ],
)
def test_a_row_that_only_looks_like_one_of_those_is_kept(tmp_path, text):
    assert read(tmp_path, text) == ([line.partition(",")[0] for line in text.splitlines()], [])


def test_a_title_above_words_needs_a_blank_line_to_be_told_from_a_header(tmp_path):
    assert read(tmp_path, "Staff,,Printed on Monday\n\n" + PEOPLE) == (["name", "Al", "Bo"], [1])
    with pytest.raises(InputError, match="line 1: this may be a title above the header on line 2"):
        read(tmp_path, "Staff,,Printed on Monday\n" + PEOPLE)
