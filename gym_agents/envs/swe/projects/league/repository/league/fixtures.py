"""Who plays whom."""


def rotate(teams):
    """The first team stays, and the last moves up behind it."""
    return [teams[0], teams[-1], *teams[1:-1]]


def rounds(teams):
    """Everybody meets once. With an odd number of teams, one rests in each round."""
    circle = list(teams)
    if len(circle) % 2 == 1:
        circle.append(None)
    season = []
    for _ in range(len(circle) - 1):
        pairs = [(circle[index], circle[-index - 1]) for index in range(len(circle) // 2)]
        season.append([pair for pair in pairs if None not in pair])
        circle = rotate(circle)
    return season
