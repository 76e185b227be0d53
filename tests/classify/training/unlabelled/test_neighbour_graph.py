import numpy as np
from sklearn.neighbors import NearestNeighbors

from ownwords.classify.training.unlabelled.neighbour_graph import NEIGHBOURS, NeighbourGraph
from ownwords.runtime.threads import SERIAL


def test_the_graph_links_each_row_to_its_nearest_by_centred_cosine(blobs):
    rows = blobs(600, 0)[0]
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, metric="cosine").fit(rows - rows.mean(0))
    assert (NeighbourGraph(rows, SERIAL)._links != search.kneighbors_graph()).nnz == 0


def test_texts_of_another_kind_do_not_resemble_the_graph(blobs):
    graph, rows = NeighbourGraph(blobs(1000, 0)[0], SERIAL), blobs(200, 1)[0]
    assert graph.resembles(rows) and not graph.resembles(rows + 0.5)


def test_identical_rows_are_smoothed_like_any_others():
    rows, guesses = np.ones((50, 4), "f4"), np.full((50, 2), 0.5, "f4")
    smoothed = NeighbourGraph(rows, SERIAL).smoothed(
        guesses, rows[:2], np.eye(2, dtype="f4"), SERIAL
    )
    np.testing.assert_allclose(smoothed, 0.5, atol=1e-6)
