"""Each kernel's rule in plain Python, on lists and dicts. `draw` returns a number in [0, 1)."""

from collections import deque
from itertools import accumulate
from math import dist

HEADINGS = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def step(cell, heading, side, cells=1):
    return (cell[0] + cells * heading[0]) % side, (cell[1] + cells * heading[1]) % side


def around(grid, cell, side):
    return [grid[near] for heading in HEADINGS if (near := step(cell, heading, side)) in grid]


def unload(grid, side, cells, loads, draw):
    for cell, load in zip(cells, loads, strict=True):
        if load is not None:
            while cell in grid:
                cell = step(cell, HEADINGS[int(draw() * 8)], side)
            grid[cell] = load
    return sorted(grid, key=grid.get)


def basic(places, side, cells, points, alphas, n_rounds, k1, k2, draw):
    grid, loads = {place: item for item, place in enumerate(places)}, [None] * len(cells)

    def fraction(item, cell):
        return sum(dist(points[item], points[other]) < alphas[item] for other in around(grid, cell, side)) / 8

    for _ in range(n_rounds):
        for ant, cell in enumerate(cells):
            if loads[ant] is None and cell in grid:
                if draw() < (k1 / (k1 + fraction(grid[cell], cell))) ** 2:
                    loads[ant] = grid.pop(cell)
            elif loads[ant] is not None and cell not in grid:
                f = fraction(loads[ant], cell)
                if draw() < max((f / (k2 + f)) ** 2, 0.001):
                    grid[cell], loads[ant] = loads[ant], None
            cells[ant] = step(cell, HEADINGS[int(draw() * 8)], side)
    return unload(grid, side, cells, loads, draw)


def lf(places, side, cells, points, alphas, n_rounds, k1, k2, max_speed, memory, patience, draw):
    grid, loads = {place: item for item, place in enumerate(places)}, [None] * len(cells)
    recalled, idle, goals = [deque(maxlen=memory) for _ in cells], [0] * len(cells), [None] * len(cells)
    for _ in range(n_rounds):
        for ant, cell in enumerate(cells):
            speed, laden = 1 + ant % max_speed, loads[ant] is not None
            idle[ant] += 1
            if laden != (cell in grid):
                item = loads[ant] if laden else grid[cell]
                alpha, point = alphas[item] * (1 + (speed - 1) / max_speed), points[item]
                f = max(0, sum(1 - dist(point, points[o]) / alpha for o in around(grid, cell, side)) / 9)
                chance = (2 * f if f < k2 else 1) if laden else (k1 / (k1 + f)) ** 2
                if draw() < chance or idle[ant] > patience:
                    idle[ant], goals[ant] = 0, None
                    if laden:
                        grid[cell], places[item], loads[ant] = item, cell, None
                        recalled[ant].append(item)
                    else:
                        loads[ant] = grid.pop(cell)
                        alike = [o for o in recalled[ant] if o != item and dist(point, points[o]) < alpha]
                        goals[ant] = min(alike, key=lambda o: dist(point, points[o]), default=None)
            if goals[ant] is None:
                cells[ant] = step(cell, HEADINGS[int(draw() * 8)], side, 1 + int(draw() * speed))
            else:
                goal = places[goals[ant]]
                gaps = [(goal[axis] - cell[axis] + side // 2) % side - side // 2 for axis in (0, 1)]
                cells[ant] = step(cell, [max(-speed, min(speed, gap)) for gap in gaps], side)
                if cells[ant] == goal:
                    goals[ant] = None
    return unload(grid, side, cells, loads, draw)


def gcbp(places, side, cells, points, alpha, z, eager, response, n_rounds, draw):
    grid, loads = {place: item for item, place in enumerate(places)}, [None] * len(cells)
    headings, pheromone, left = [ant % 8 for ant in range(len(cells))], {}, 1.0
    turns = [1, 1 / 2, 1 / 4, 1 / 12, 1 / 20, 1 / 12, 1 / 4, 1 / 2]
    for _ in range(n_rounds):
        for ant, cell in enumerate(cells):
            cells[ant], laden = None, loads[ant] is not None
            if eager and not laden:
                target = places[int(draw() * len(places))]
                cell = cell if target in cells else target
            else:
                speed = 2 + int(draw() * 9)
                ways = [step(cell, heading, side, speed) for heading in HEADINGS]
                smells = [response[int(min(32 * left * pheromone.get(way, 0), 1023))] for way in ways]
                odds = [(ways[w] not in cells) * smells[w] * turns[w - headings[ant]] for w in range(8)]
                mark = draw() * sum(odds)
                headings[ant] = next(w for w, total in enumerate(accumulate(odds)) if total > mark)
                cell = ways[headings[ant]]
            cells[ant], neighbours = cell, around(grid, cell, side)
            pheromone[cell] = pheromone.get(cell, 0) + 0.2 * (1 + len(neighbours)) / left
            if laden:
                places[loads[ant]] = cell
            if laden != (cell in grid):
                item = loads[ant] if laden else grid[cell]
                terms = [1 - dist(points[item], points[other]) / alpha for other in neighbours]
                f = max(1e-30, 0 if eager and min(terms, default=0) < 0 else sum(terms) / 9)
                pick, drop = (
                    ((z / f) ** 4, (f / z) ** 3) if eager else ((z / (z + f)) ** 2, (f / (z + f)) ** 2)
                )
                if draw() < min(max(drop if laden else pick, 0.001), 0.999):
                    if laden:
                        grid[cell], loads[ant] = item, None
                    else:
                        loads[ant] = grid.pop(cell)
        left *= 0.99
    return unload(grid, side, cells, loads, draw)


def csi(places, terms, side, radius, n_ants, n_rounds, slope, patience, draw):
    lying, loads, tries = dict(enumerate(places)), [None] * n_ants, [0] * n_ants

    def stays(item, place):
        f = sum(terms[item][other] for other, there in lying.items() if dist(place, there) <= radius)
        return draw() < min(max(slope * f, 0), 1)

    for _ in range(n_rounds):
        for ant, load in enumerate(loads):
            if load is None:
                item = int(draw() * len(places))
                if item in lying and not stays(item, lying[item]):
                    loads[ant], tries[ant] = item, 0
                    del lying[item]
            else:
                place = int(draw() * side), int(draw() * side)
                tries[ant] += 1
                if stays(load, place) or tries[ant] >= patience:
                    lying[load] = places[load] = place
                    loads[ant] = None
    return places


def antclust(accepts, n_meetings, draw):
    n = len(accepts)
    nests, size, welcome = [None] * n, [0.0] * n, [0.0] * n
    for meeting in range(n_meetings):
        i, j = divmod(int(draw() * n * n), n)
        if i == j:
            continue
        if nests[i] is None and nests[j] is None:
            if accepts[i][j]:
                nests[i] = nests[j] = meeting
        elif nests[i] is None or nests[j] is None:
            if accepts[i][j]:
                nests[i] = nests[j] = nests[j] if nests[i] is None else nests[i]
        elif nests[i] == nests[j]:
            for ant in (i, j):
                size[ant] += 0.2 * (1 - size[ant])
                welcome[ant] += 0.2 * (accepts[i][j] - welcome[ant])
            if not accepts[i][j]:
                loser = i if welcome[i] < welcome[j] else j
                nests[loser], size[loser], welcome[loser] = None, 0.0, 0.0
        elif accepts[i][j]:
            size[i], size[j] = 0.8 * size[i], 0.8 * size[j]
            nests[i] = nests[j] = nests[j] if size[i] < size[j] else nests[i]
    return nests


def km_antclust(points, accepts, n_meetings, merge_nests, draw):
    n = len(accepts)
    nests = [None] * n  # each ant's nest: the set of its members
    for _ in range(n_meetings):
        i, j = divmod(int(draw() * n * n), n)
        if nests[i] is not None and nests[i] is nests[j]:
            if i != j and not accepts[i][j]:
                members = [points[ant] for ant in nests[i]]
                centre = [sum(column) / len(members) for column in zip(*members, strict=True)]
                loser = i if dist(points[i], centre) > dist(points[j], centre) else j
                nests[loser].remove(loser)
                nests[loser] = None
        elif accepts[i][j]:
            if len(nests[i] or ()) < len(nests[j] or ()):
                i, j = j, i
            nests[i] = nests[i] or {i}
            for ant in list(nests[j]) if merge_nests and nests[j] else [j]:
                (nests[ant] or set()).discard(ant)
                nests[ant] = nests[i]
                nests[i].add(ant)
    return [min(nest) if nest else None for nest in nests]


def kmeans_step(centres, points, weights):
    clusters = [[] for _ in centres]
    for point, weight in zip(points, weights, strict=True):
        clusters[min(range(len(centres)), key=lambda c: dist(point, centres[c]))].append((point, weight))
    means = [
        [sum(p[c] * w for p, w in members) / sum(w for _, w in members) for c in range(len(points[0]))]
        for members in clusters
    ]
    return means, sum(w * dist(p, means[c]) ** 2 for c, members in enumerate(clusters) for p, w in members)


def walk(ends, pheromone, sight, step_deposit, alpha, persistence, meet, draw):
    n, fading = len(sight), persistence ** (1 / (len(sight) - (ends[0][0] != ends[0][1])))
    halves = [([first], [last]) for first, last in ends]
    unvisited = [[city for city in range(n) if city not in pair] for pair in ends]
    steps = len(unvisited[0]) + 1
    for turn in range(steps):
        edges, side = [], turn % 2 if meet else 0
        for half, cities in zip(halves, unvisited, strict=True):
            here = half[side][-1]
            if not cities:
                edges.append((here, half[1 - side][-1]))
                continue
            marks = list(accumulate(pheromone[here][city] ** alpha * sight[here][city] for city in cities))
            mark = draw() * marks[-1]
            k = next(k for k, total in enumerate(marks) if total > mark)
            half[side].append(cities[k])
            edges.append((here, cities[k]))
            cities[k] = cities[-1]
            cities.pop()
        # Laying more at each step, and evaporating once, spares a pass over every edge.
        for i, j in edges:
            pheromone[i][j] = pheromone[j][i] = pheromone[i][j] + step_deposit[i][j] / fading ** (turn + 1)
    return [head + tail[::-1] for head, tail in halves], [[persistence * p for p in row] for row in pheromone]


def shorten(route, d):
    last = len(route) - 1
    while True:
        before = route[:]
        for i in range(1, last):
            for j in range(i + 1, last):
                a, b, c, e = route[i - 1], route[i], route[j], route[j + 1]
                if d[a][c] + d[b][e] < d[a][b] + d[c][e] - 1e-10:
                    route[i : j + 1] = reversed(route[i : j + 1])
        if route != before:
            continue
        for i in range(1, last):
            for j in range(i, min(i + 3, last)):
                a, b, c, e = route[i - 1], route[i], route[j], route[j + 1]
                saved = d[a][b] + d[c][e] - d[a][e] - 1e-10
                for k in (*range(i - 1), *range(j + 1, last)):
                    p, q = route[k], route[k + 1]
                    ahead, turned = d[b][p] + d[c][q], d[c][p] + d[b][q]
                    if min(ahead, turned) - d[p][q] < saved:
                        run, route = route[i : j + 1], route[:i] + route[j + 1 :]
                        place = k + 1 if k < i else k + 1 - len(run)
                        route[place:place] = run if ahead < turned else run[::-1]
                        break
        if route == before:
            return route
