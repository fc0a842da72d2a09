"""Standings."""

from league.results import points, scores_of


def record(team, lines):
    """Give points, goal difference and goals scored."""
    total = difference = goals = 0
    for scored, conceded in scores_of(team, lines):
        total += points(scored, conceded)
        difference += scored - conceded
        goals += scored
    return total, difference, goals


def standings(teams, lines):
    """List places and teams. Equal records share a place, by name, and the next place is passed over."""
    records = {team: record(team, lines) for team in teams}
    order = sorted(sorted(teams), key=records.get, reverse=True)
    return [(1 + sum(other > records[team] for other in records.values()), team) for team in order]


def longest_unbeaten(team, lines):
    longest = run = 0
    for scored, conceded in scores_of(team, lines):
        run = run + 1 if scored >= conceded else 0
        longest = max(longest, run)
    return longest
