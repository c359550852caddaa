"""Grouping sentence vectors without being told how many groups there are.

Spectral clustering of a nearest-neighbour graph (Ng, Jordan and Weiss 2001) is tried with many
counts on three graphs. Any one result is an accident of its graph and count, so two vectors end up
together only if most of the best results agree (evidence accumulation, Fred and Jain 2005).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import eigh, qr, svd
from scipy.spatial.distance import squareform

Vectors = NDArray[np.float32]
Labels = NDArray[np.intp]

# For each graph, its neighbours as a multiple of the square root of the number of vectors.
NEIGHBOURS = (0.3, 0.45, 0.7)
FEWEST_NEIGHBOURS = 5
MOST_GROUPS = 80
SMALLEST_MEAN_GROUP = 6
COUNTS_TRIED = 30
BEST_OF_A_GRAPH = 3
# Among few vectors so few counts are tried that the second best may be far off.
NEARLY_AS_GOOD = 0.05
# Alone, the silhouette favours many tight groups, and modularity a few of equal size.
SILHOUETTE_WEIGHT = 2
K_MEANS_STEPS = 10


def cluster(vectors: Vectors) -> Labels:
    """A group for each unit vector, numbered from 0."""
    # A stock phrase would otherwise have only its own copies for neighbours.
    distinct, copy_of = np.unique(vectors, axis=0, return_inverse=True)
    most = min(MOST_GROUPS, len(distinct) // SMALLEST_MEAN_GROUP)
    if most < 2:
        return _agglomerate(1 - distinct @ distinct.T)[copy_of]
    points = centred(distinct)
    counts = np.unique(np.geomspace(2, most, COUNTS_TRIED).round().astype(int))
    best = []
    for share in NEIGHBOURS:
        graph = _graph(points, max(FEWEST_NEIGHBOURS, round(share * len(points) ** 0.5)))
        axes = _leading_eigenvectors(graph, most)
        tried = [_spectral(axes[:, :count]) for count in counts]
        merits = [SILHOUETTE_WEIGHT * _silhouette(points, t) + _modularity(graph, t) for t in tried]
        leaders = np.argsort(merits)[-BEST_OF_A_GRAPH:]
        best += [tried[at] for at in leaders if merits[at] >= max(merits) - NEARLY_AS_GOOD]
    votes = np.hstack([_one_hot(labels) for labels in best])
    agreed = _agglomerate(1 - votes @ votes.T / len(best))
    return _k_means(points, agreed, steps=1)[copy_of]


def halve(vectors: Vectors) -> NDArray[np.bool_]:
    """Which vectors are in the smaller of the two groups that they fall into most naturally."""
    points = centred(vectors)
    main_axis = svd(points, full_matrices=False)[2][0]
    labels = _k_means(points, (points @ main_axis > 0).astype(np.intp))
    is_apart: NDArray[np.bool_] = labels != np.bincount(labels).argmax()
    return is_apart


def centred(vectors: Vectors) -> Vectors:
    """Without what all of them share, which is the line of business."""
    return unit(vectors - vectors.mean(axis=0))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return scaled


def _graph(points: Vectors, neighbours: int) -> Vectors:
    """Symmetric weights, which fall with a neighbour's rank so that density does not matter."""
    distances = -points @ points.T
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1)[:, :neighbours]
    weights = np.zeros_like(distances)
    np.put_along_axis(weights, nearest, 3 / (3 + np.arange(neighbours)), axis=1)
    graph: Vectors = (weights + weights.T) / 2
    return graph


def _leading_eigenvectors(graph: Vectors, count: int) -> Vectors:
    scale = graph.sum(axis=1) ** -0.5
    last = len(graph) - 1
    axes: Vectors = eigh(graph * scale * scale[:, None], subset_by_index=[last + 1 - count, last])[
        1
    ]
    return axes[:, ::-1]


def _spectral(axes: Vectors) -> Labels:
    """A group for each axis. Pivoted QR gives the start (Damle, Minden and Ying 2019)."""
    pivots = qr(axes.T, mode="r", pivoting=True)[1][: axes.shape[1]]
    left, _, right = svd(axes[pivots].T)
    return _k_means(unit(axes), np.abs(axes @ left @ right).argmax(axis=1))


def _k_means(points: Vectors, labels: Labels, steps: int = K_MEANS_STEPS) -> Labels:
    for _ in range(steps):
        before, labels = labels, (points @ unit(_one_hot(labels).T @ points).T).argmax(axis=1)
        if (labels == before).all():
            break
    return _renumbered(labels)


def _agglomerate(distances: Vectors) -> Labels:
    """Join groups until the closest two are more than a half apart on average."""
    if len(distances) < 2:
        return np.zeros(len(distances), np.intp)
    tree = linkage(squareform(distances.clip(min=0), checks=False), "average")
    return _renumbered(fcluster(tree, 0.5, "distance"))


def _silhouette(points: Vectors, labels: Labels) -> float:
    """By cosine distance, from each group's sum: scikit-learn's would compare every pair."""
    members, own = _one_hot(labels), (np.arange(len(labels)), labels)
    sizes = members.sum(axis=0)
    summed = sizes - points @ (members.T @ points).T
    within = summed[own] / (sizes[labels] - 1).clip(min=1)
    summed[own] = 2 * sizes.max() ** 2
    between = (summed / sizes).min(axis=1).clip(max=2)
    widths = (between - within) / np.maximum(between, within).clip(min=1e-9)
    return float(np.where(sizes[labels] > 1, widths, 0).mean())


def _modularity(graph: Vectors, labels: Labels) -> float:
    members = _one_hot(labels)
    shares = members.T @ graph @ members / graph.sum()
    return float(np.trace(shares) - (shares.sum(axis=1) ** 2).sum())


def _one_hot(labels: Labels) -> Vectors:
    labels = _renumbered(labels)
    return np.eye(labels.max() + 1, dtype=np.float32)[labels]


def _renumbered(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]
