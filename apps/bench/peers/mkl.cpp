#include <mkl_spblas.h>

#include "server.hpp"

static sparse_matrix_t A, other, sparseResult;
static Dense right, result;
static const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL};
static const auto plain = SPARSE_OPERATION_NON_TRANSPOSE;

static void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) std::exit(1);
}

static void release(sparse_matrix_t& handle) {
  if (handle) mkl_sparse_destroy(handle);
  handle = nullptr;
}

static void wrap(sparse_matrix_t& handle, Csr& matrix) {
  release(handle);
  check(mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, matrix.rows, matrix.columns, matrix.starts.data(),
                                matrix.starts.data() + 1, matrix.indices.data(), matrix.values.data()));
}

static void addSparse(Fingerprint& print) {
  sparse_index_base_t base;
  MKL_INT rows, columns, *starts, *ends, *indices;
  double* values;
  check(mkl_sparse_d_export_csr(sparseResult, &base, &rows, &columns, &starts, &ends, &indices, &values));
  for (long row = 0; row < rows; row++)
    for (long at = starts[row]; at < ends[row]; at++) print.add(row, indices[at], values[at]);
}

static void add() {
  release(sparseResult);
  check(mkl_sparse_d_add(plain, A, 1, other, &sparseResult));
}

static void sortedProduct() {
  release(sparseResult);
  check(mkl_sparse_spmm(plain, A, other, &sparseResult));
  check(mkl_sparse_order(sparseResult));
}

static Selection selectKernel(const std::string& kernel, const std::string&) {
  const long rows = matrices["A"].rows, columns = kernel == "spmv" ? 1 : width;
  wrap(A, matrices["A"]);
  wrap(other, matrices[kernel == "add" ? "S" : "R"]);
  if (kernel == "add") return {add, addSparse};
  if (kernel == "spgemm") return {sortedProduct, addSparse};
  if (kernel != "spmv" && kernel != "spmm") return {};
  right.reset(matrices["A"].columns, columns);
  result.reset(rows, columns);
  // The inspector runs before the clock starts.
  if (kernel == "spmv") mkl_sparse_set_mv_hint(A, plain, general, 100000);
  else mkl_sparse_set_mm_hint(A, plain, general, SPARSE_LAYOUT_ROW_MAJOR, width, 100000);
  mkl_sparse_optimize(A);
  auto addDense = [=](Fingerprint& print) { print.addDense(result.values, rows, columns); };
  if (kernel == "spmv") return {[] { check(mkl_sparse_d_mv(plain, 1, A, general, right.values, 0, result.values)); }, addDense};
  return {[] { check(mkl_sparse_d_mm(plain, 1, A, general, SPARSE_LAYOUT_ROW_MAJOR, right.values, width, width, 0, result.values, width)); },
          addDense};
}
