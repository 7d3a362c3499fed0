import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist

from segmentation.cluster.tours import Colony, ant_system, like_beside_like, meeting_ants

SEARCHES = [ant_system, meeting_ants]


def cities(count):
    places = np.random.default_rng(count).random((count, 2))
    return cdist(places, places)


def length(distances, order):
    return distances[order, np.roll(order, 1)].sum()


@pytest.mark.large
@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("update", ["cycle", "density", "quantity"])
def test_ants_alone_find_the_shortest_tour_of_eight_cities(search, update):
    distances = cities(8)
    shortest = min(length(distances, [0, *rest]) for rest in permutations(range(1, 8)))
    colony = Colony(n_rounds=30, update=update, local_search=False, elitist=False)
    assert search(distances, colony).length == pytest.approx(shortest)


@pytest.mark.parametrize("search", SEARCHES)
def test_the_tour_of_a_lattice_takes_only_unit_steps(search):
    places = np.argwhere(np.ones((6, 8)))
    assert search(cdist(places, places), Colony(n_rounds=20)).length == pytest.approx(48)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.filterwarnings("error")
@given(arrays(float, st.tuples(st.integers(1, 12), st.just(2)), elements=st.integers(0, 3)))
def test_any_cities_are_each_visited_once_and_measured_rightly(search, places):
    distances = cdist(places, places)
    tour = search(distances, Colony(n_ants=3, n_rounds=3))
    assert sorted(tour.order) == list(range(len(places)))
    assert tour.length == pytest.approx(length(distances, tour.order))


def test_pheromone_shortens_tours():
    colony = Colony(local_search=False, elitist=False)
    assert (
        ant_system(cities(60), colony).length < 0.95 * ant_system(cities(60), colony._replace(alpha=0)).length
    )


def test_segments_shorten_the_tour_of_the_meeting_ants():
    colony = Colony(n_rounds=20, local_search=False)
    before, after = (meeting_ants(cities(90), colony, n_passes=passes).length for passes in (0, 4))
    assert after < before


@pytest.mark.parametrize(
    ("distances", "colony", "word"),
    [
        (np.ones((2, 3)), Colony(), "square"),
        ([[0, 1], [2, 0]], Colony(), "symmetric"),
        ([[0, np.nan], [np.nan, 0]], Colony(), "finite"),
        (cities(4), Colony(update="often"), "update"),
        (cities(4), Colony(persistence=0), "persistence"),
        (cities(4), Colony(n_ants=0), "n_ants"),
    ],
)
def test_bad_input_is_named(distances, colony, word):
    with pytest.raises(ValueError, match=word):
        ant_system(distances, colony)


def test_vectors_along_a_curve_are_put_in_its_order():
    position = np.random.default_rng(0).permutation(50)
    order = like_beside_like(np.column_stack([np.cos(position / 10), np.sin(position / 10)]))
    assert set(np.diff(position[order])) in ({1}, {-1})


@given(arrays(float, st.tuples(st.integers(0, 12), st.just(3)), elements=st.integers(0, 3)))
def test_the_order_is_complete_and_does_not_depend_on_how_the_vectors_came(vectors):
    order = like_beside_like(vectors)
    assert sorted(order) == list(range(len(vectors)))
    np.testing.assert_array_equal(vectors[order], vectors[::-1][like_beside_like(vectors[::-1])])


@pytest.mark.large
def test_ordering_does_not_import_scikit_learn():
    code = "import sys, segmentation.cluster.tours; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
