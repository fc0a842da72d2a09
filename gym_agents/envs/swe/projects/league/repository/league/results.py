"""A result is written "Owls 2-1 Red Foxes", with the home team first."""

import re


def read_result(line):
    found = re.fullmatch(r"(.+) (\d+)-(\d+) (.+)", line.strip())
    if found is None:
        raise ValueError(f"{line!r} is no result")
    return found[1], int(found[2]), int(found[3]), found[4]


def scores_of(team, lines):
    """List a team's goals for and against, match by match."""
    scores = []
    for home, home_goals, away_goals, away in map(read_result, lines):
        if team == home:
            scores.append((home_goals, away_goals))
        if team == away:
            scores.append((away_goals, home_goals))
    return scores


def points(scored, conceded):
    """Three for a win, and one for a draw."""
    if scored > conceded:
        return 3
    return 1 if scored == conceded else 0
