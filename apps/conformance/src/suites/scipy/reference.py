"""Prints, as JSON, SciPy's result for `OPERATION PATH`: its entries, and for each the size of the terms behind it."""

import json
import sys

import numpy as np
import scipy.io
import scipy.sparse as sp


def rows_of(path):
    with open(path) as file:
        return [line.split() for line in file if line.strip() and line.strip()[0] not in "%#"]


def read_plainly(path):
    """FROSTT, and the general real coordinate files that mmread refuses."""
    rows, shape = rows_of(path), None
    if path.endswith(".mtx"):
        shape = [int(size) for size in rows.pop(0)[:-1]]
    sums = {}
    for *keys, value in rows:
        key = tuple(int(text) - 1 for text in keys)
        sums[key] = sums.get(key, 0) + float(value)
    coordinates = np.array(list(sums)).T
    return shape or (coordinates.max(axis=1) + 1).tolist(), coordinates, np.array(list(sums.values()))


def read(path):
    try:
        matrix = sp.coo_matrix(scipy.io.mmread(path))
    except (ValueError, OverflowError):
        return read_plainly(path)
    matrix.sum_duplicates()
    return matrix.shape, np.array([matrix.row, matrix.col]), matrix.data


def dense(rows, columns):
    return (np.arange(rows * columns).reshape(rows, columns) % 13 + 1) / 8


def mttkrp(shape, coordinates, values):
    i, k, l = coordinates
    result = np.zeros((shape[0], 8))
    np.add.at(result, i, values[:, None] * dense(shape[1], 8)[k] * dense(shape[2], 8)[l])
    return result


def compute(operation, shape, coordinates, values):
    if operation == "mttkrp":
        return sp.csr_matrix(mttkrp(shape, coordinates, values))
    a = sp.csr_matrix((values, tuple(coordinates)), shape)
    if operation == "spmv":
        return sp.csr_matrix(a @ dense(shape[1], 1))
    if operation == "add":
        return a + a[::-1]
    return a @ (a if shape[0] == shape[1] else a.T)


operation, path = sys.argv[1:]
shape, coordinates, values = read(path)
scale = np.zeros(len(values))
if operation != "read":
    result = compute(operation, shape, coordinates, values)
    terms = compute(operation, shape, coordinates, np.abs(values)).tocoo()
    shape, coordinates, scale = result.shape, np.array([terms.row, terms.col]), terms.data
    values = np.asarray(result[terms.row, terms.col]).ravel()
    if operation == "spmv":
        shape, coordinates = shape[:1], coordinates[:1]


def texts(numbers):
    """Strings carry NaN, infinities and 64-bit integers through JSON."""
    return [json.dumps(number) for number in numbers.tolist()] if operation == "read" else numbers.tolist()


parts = {"re": texts(values.real), "im": texts(values.imag), "scale": scale.tolist()}
print(json.dumps({"shape": list(shape), "coordinates": coordinates.tolist(), **parts}))
