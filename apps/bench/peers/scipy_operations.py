"""SciPy's side of src/operations/operations.ts. Its operands are files in a folder.

With FOLDER it serves, as scipy_peer.py does. With FOLDER NAME OUTPUT it does one operation and saves the result.
"""

import inspect
import os
import sys

import numpy as np
import scipy.sparse as sp
from scipy_peer import serve


def in_order(matrix):
    matrix = matrix.tocsr()
    matrix.sort_indices()
    return matrix


def with_values(A, values):
    return sp.csr_matrix((values, A.indices, A.indptr), A.shape)


def per_entry(A, by_row):
    return np.repeat(by_row, np.diff(A.indptr))


def vector(matrix):
    return np.asarray(matrix).ravel()


def sampled(A, X):
    rows, values = per_entry(A, np.arange(A.shape[0])), A.data.copy()
    for start in range(0, A.nnz, 2048):  # Blocks keep the gathered rows in cache.
        block = slice(start, start + 2048)
        values[block] *= np.einsum("ek,ek->e", X[rows[block]], X[A.indices[block]])
    return with_values(A, values)


def row_maxima(A):
    return A.max(axis=1).toarray().ravel()


def softmax(A):
    powers = with_values(A, np.exp(A.data - per_entry(A, row_maxima(A))))
    return with_values(A, powers.data / per_entry(A, vector(powers.sum(axis=1))))


def from_csr(A):
    matrix = sp.csr_matrix((A.data, A.indices, A.indptr), A.shape)
    matrix.check_format(full_check=True)
    matrix.sum_duplicates()
    return matrix


def conjugate_gradients(L, y):
    x, r, p = np.zeros_like(y), y.copy(), y.copy()
    residual = r @ r
    goal = 1e-20 * residual
    while residual > goal:
        q = L @ p
        step = residual / (p @ q)
        x += step * p
        r -= step * q
        previous, residual = residual, r @ r
        p = r + residual / previous * p
    return x


def pagerank(A):
    damping = 0.85
    size, weights, incoming = A.shape[0], vector(A.sum(axis=1)), A.T
    dead = weights == 0
    scale = np.where(dead, 0, damping / np.where(dead, 1, weights))
    ranks, change = np.full(size, 1 / size), 1
    while change > 1e-12:
        following = incoming @ (ranks * scale) + (1 - damping + damping * ranks[dead].sum()) / size
        ranks, change = following, np.abs(following - ranks).sum()
    return ranks


def breadth_first_search(A):
    from scipy.sparse.csgraph import breadth_first_order

    order, parents = breadth_first_order(A, 0)
    places = np.empty(A.shape[0], np.int32)
    places[order] = np.arange(len(order))
    parent_places = places[parents[order[1:]]]
    levels, start, end, depth = np.full(A.shape[0], -1.0), 0, 1, 0
    while start < end:
        levels[order[start:end]] = depth
        start, end, depth = end, 1 + np.searchsorted(parent_places, np.int32(end)), depth + 1
    return levels


def graph_attention(A, X, W, a, b):
    H = X @ W
    scores = per_entry(A, H @ a) + (H @ b)[A.indices]
    scores = np.maximum(scores, 0.2 * scores)
    filled = np.diff(A.indptr) > 0
    top = np.zeros(A.shape[0])
    top[filled] = np.maximum.reduceat(scores, A.indptr[:-1][filled])
    powers = with_values(A, np.exp(scores - per_entry(A, top)))
    return with_values(A, powers.data / per_entry(A, vector(powers.sum(axis=1)))) @ H


operations = {
    "conjugate-gradients": conjugate_gradients,
    "pagerank": pagerank,
    "breadth-first-search": breadth_first_search,
    "graph-attention": graph_attention,
    "spmv": lambda A, x: A @ x,
    "spmv-transposed": lambda A, x: A.T @ x,
    "residual": lambda A, x, y: y - A @ x,
    "quadratic-form": lambda A, x: x @ (A @ x),
    "two-products": lambda A, B, x: A @ (B @ x),
    "sparse-vector": lambda A, s: in_order(s.T.tocsr() @ A).T,
    "spmm": lambda A, X: A @ X,
    "spmm-transposed": lambda A, X: A.T @ X,
    "spgemm": lambda A, P: in_order(A @ P),
    "gram": lambda P: in_order(P.T @ P),
    "sddmm": sampled,
    "add": lambda A, B: A + B,
    "combination": lambda A, B: 2 * A - 3 * B,
    "symmetrise": lambda A: A + A.T,
    "multiply": lambda A, B: A.multiply(B),
    "maximum": lambda A, B: A.maximum(B),
    "scale": lambda A: 2 * A,
    "divide": lambda A: A / 3,
    "sqrt": lambda A: A.sqrt(),
    "square": lambda A: A.power(2),
    "threshold": lambda A: A.multiply(A > 1),
    "scale-rows": lambda A, x: with_values(A, A.data * per_entry(A, x)),
    "scale-columns": lambda A, x: with_values(A, A.data * x[A.indices]),
    "normalise-rows": lambda A: with_values(A, A.data / per_entry(A, vector(A.sum(axis=1)))),
    "softmax": softmax,
    "row-sums": lambda A: vector(A.sum(axis=1)),
    "column-sums": lambda A: vector(A.sum(axis=0)),
    "row-maxima": row_maxima,
    "total": lambda A: A.data.sum(),
    "norm": lambda A: np.sqrt(A.data @ A.data),
    "diagonal": lambda A: A.diagonal(),
    "laplacian": lambda A, x: sp.diags(x, format="csr") - A,
    "add-identity": lambda A: A + sp.identity(A.shape[0], format="csr"),
    "lower-triangle": lambda A: sp.tril(A, format="csr"),
    "one-row": lambda A: A[7].T,
    "row-range": lambda A: A[100:600],
    "column-range": lambda A: A[:, 100:600],
    "chosen-rows": lambda A, p: A[p],
    "chosen-rows-by-matrix": lambda A, S: in_order(S @ A),
    "chosen-columns": lambda A, p: in_order(A[:, p]),
    "stack-rows": lambda A, B: sp.vstack([A, B], format="csr"),
    "stack-columns": lambda A, B: sp.hstack([A, B], format="csr"),
    "transpose": lambda A: A.T.tocsr(),
    "dot": lambda x, y: x @ y,
    "axpy": lambda x, y: y + 0.5 * x,
    "from-csr": from_csr,
    "from-triplets": lambda A, rows, columns: sp.csr_matrix((A.data, (rows, columns)), A.shape),
    "from-dense": lambda D: sp.csr_matrix(D),
    "to-coo": lambda A: A.tocoo(),
    "to-csc": lambda A: A.tocsc(),
    "to-dense": lambda E: E.toarray(),
}


def load(name):
    path = os.path.join(sys.argv[1], name)
    return sp.load_npz(path + ".npz") if os.path.exists(path + ".npz") else np.load(path + ".npy")


def select(name):
    operands = [load(operand) for operand in inspect.signature(operations[name]).parameters]
    return lambda: operations[name](*operands)


if len(sys.argv) == 2:
    serve(select)
else:
    result = select(sys.argv[2])()
    if sp.issparse(result):
        sp.save_npz(sys.argv[3], result, compressed=False)
    else:
        np.save(sys.argv[3], result)
