"""SciPy as a server for the benchmark. src/sparse/peer-process.ts describes the commands."""

import statistics
import sys
import time

import numpy as np
import scipy.sparse as sp

source = sys.stdin.buffer
matrices = {}


def receive(dtype, count):
    return np.frombuffer(source.read(count * np.dtype(dtype).itemsize), dtype).copy()


def dense_operand(rows, columns):
    return ((7 * np.arange(rows)[:, None] + 3 * np.arange(columns)) % 13 + 1) / 8


def select(kernel):
    a = matrices["A"]
    if kernel == "add":
        return lambda: a + matrices["S"]
    if kernel == "spgemm":

        def sorted_product():
            product = a @ matrices["R"]
            product.sort_indices()
            return product

        return sorted_product
    right = dense_operand(a.shape[1], 1)[:, 0] if kernel == "spmv" else dense_operand(a.shape[1], 32)
    if kernel != "sddmm":
        return lambda: a @ right
    left = dense_operand(a.shape[0], 32)

    def sampled_product():
        rows = np.repeat(np.arange(a.shape[0]), np.diff(a.indptr))
        result = a.copy()
        for start in range(0, a.nnz, 2048):  # Blocks keep the gathered rows in cache.
            block = slice(start, start + 2048)
            result.data[block] *= np.einsum("ek,ek->e", left[rows[block]], right[a.indices[block]])
        return result

    return sampled_product


def fingerprint(result):
    if sp.issparse(result):
        entries = result.tocoo()
        rows, columns, values = entries.row.astype(np.int64), entries.col.astype(np.int64), entries.data
    else:
        values = np.atleast_1d(np.asarray(result))
        values = values.reshape(len(values), -1)
        rows, columns = np.ogrid[: values.shape[0], : values.shape[1]]
    return float((((31 * rows + 17 * columns) % 101 + 1) * values).sum()), float(np.abs(values).sum())


def median_time(run, budget):
    times = []
    end = time.perf_counter() + budget / 1000
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        run()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def serve(select):
    for line in iter(source.readline, b""):
        command, argument, *sizes = line.decode().split()
        if command == "matrix":
            height, width, count = map(int, sizes)
            indptr, indices = receive(np.int32, height + 1), receive(np.int32, count)
            matrices[argument] = sp.csr_matrix((receive(np.float64, count), indices, indptr), (height, width))
            print(0, flush=True)
        elif command == "select":
            selected = select(argument)
            print(*fingerprint(selected()), flush=True)
        else:
            print(median_time(selected, float(argument)), flush=True)


if __name__ == "__main__":
    serve(select)
