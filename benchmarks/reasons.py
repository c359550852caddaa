"""Discovering the reasons for calling in NatCS (Gung et al. 2023), with no labels and no count.

Accuracy is that of the best one-to-one matching of reasons to intents. A call that is left without
a reason counts as wrong.
"""

import json
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.metrics.cluster import contingency_matrix

from benchmarks.support.table import print_table
from ml.reasons.clustering import Labels, Vectors
from ml.reasons.discovery import discover
from ml.reasons.examples import NO_REASON, Examples
from ml.text.encoder import encoder_for

K_MEANS_COUNTS = range(5, 51)


def run(data: Path) -> dict[str, Any]:
    paths = sorted((data / "natcs").glob("*.jsonl"))
    if not paths:
        raise FileNotFoundError(f"{data / 'natcs'} holds no .jsonl file")
    methods = {
        "": ("CallQA", _callqa),
        "_k_means": ("k-means, k by silhouette", _k_means),
        "_one_reason": ("one reason for all", lambda vectors: np.zeros(len(vectors), np.intp)),
    }
    files: dict[str, dict[str, float]] = {}
    rows = []
    for path in paths:
        calls = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        vectors = encoder_for("en").encode([call["utterance"] for call in calls]).astype(np.float32)
        intents = np.array([call["intent"] for call in calls])
        files[path.stem] = {}
        for key, (title, method) in methods.items():
            started, found = process_time(), method(vectors)
            seconds, is_found = process_time() - started, found != NO_REASON
            table = contingency_matrix(intents[is_found], found[is_found])
            accuracy = float(table[linear_sum_assignment(-table)].sum() / len(calls))
            files[path.stem][f"accuracy{key}"] = accuracy
            counts = f"{table.shape[1]} of {len(set(intents))}"
            rows.append([path.stem, title, accuracy, counts, 1 - is_found.mean(), seconds])
    print_table(["File", "Method", "Accuracy", "Reasons", "Left without", "CPU, s"], rows)
    means = {
        f"accuracy{key}": float(np.mean([file[f"accuracy{key}"] for file in files.values()]))
        for key in methods
    }
    print_table(["Method", "Mean"], ([t, means[f"accuracy{k}"]] for k, (t, _) in methods.items()))
    return {**means, "files": files}


def _callqa(vectors: Vectors) -> Labels:
    """As the worker does it: discover the reasons, then give each call one by their examples."""
    examples = Examples(vectors[:0], np.zeros(0, np.intp))
    for number, group in enumerate(discover(vectors).new):
        examples = examples.plus(vectors[group], np.full(len(group), number))
    return examples.classify(vectors)


def _k_means(vectors: Vectors) -> Labels:
    counts = [count for count in K_MEANS_COUNTS if count < len(vectors)]
    tried = [KMeans(count, n_init=3, random_state=0).fit_predict(vectors) for count in counts]
    best: Labels = max(tried, key=lambda labels: silhouette_score(vectors, labels, metric="cosine"))
    return best
