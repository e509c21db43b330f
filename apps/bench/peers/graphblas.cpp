#include <suitesparse/GraphBLAS.h>

#include "server.hpp"

static GrB_Matrix A, other, left, right, result;
static GrB_Vector x, y;
static const GrB_Semiring ring = GrB_PLUS_TIMES_SEMIRING_FP64;

static void check(GrB_Info info) {
  if (info != GrB_SUCCESS) std::exit(1);
}

static void fresh(GrB_Matrix& matrix, long rows, long columns) {
  GrB_Matrix_free(&matrix);
  check(GrB_Matrix_new(&matrix, GrB_FP64, rows, columns));
}

static void copy(GrB_Matrix& matrix, const Csr& source) {
  std::vector<GrB_Index> rows, columns(source.indices.begin(), source.indices.end());
  for (long row = 0; row < source.rows; row++) rows.resize(source.starts[row + 1], row);
  fresh(matrix, source.rows, source.columns);
  check(GrB_Matrix_build_FP64(matrix, rows.data(), columns.data(), source.values.data(), rows.size(), GrB_PLUS_FP64));
}

static void full(GrB_Matrix& matrix, long rows, long columns) {
  Dense dense;
  dense.reset(rows, columns);
  Csr source{rows, columns, {}, {}, {dense.values, dense.values + rows * columns}};
  for (long row = 0; row <= rows; row++) source.starts.push_back(row * columns);
  for (long at = 0; at < rows * columns; at++) source.indices.push_back(at % columns);
  copy(matrix, source);
}

static void addEntries(GrB_Matrix matrix, Fingerprint& print) {
  GrB_Index count;
  check(GrB_Matrix_nvals(&count, matrix));
  std::vector<GrB_Index> rows(count), columns(count);
  std::vector<double> values(count);
  check(GrB_Matrix_extractTuples_FP64(rows.data(), columns.data(), values.data(), &count, matrix));
  for (GrB_Index at = 0; at < count; at++) print.add(rows[at], columns[at], values[at]);
}

// Waiting sorts the rows, which a product may leave for later.
static Selection intoResult(std::function<GrB_Info()> compute) {
  return {[compute] {
            check(compute());
            check(GrB_Matrix_wait(result, GrB_MATERIALIZE));
          },
          [](Fingerprint& print) { addEntries(result, print); }};
}

static Selection selectKernel(const std::string& kernel, const std::string&) {
  static const GrB_Info started = GrB_init(GrB_NONBLOCKING);
  check(started);
  const long rows = matrices["A"].rows, columns = matrices["A"].columns;
  copy(A, matrices["A"]);
  copy(other, matrices[kernel == "add" ? "S" : "R"]);
  fresh(result, rows, kernel == "spgemm" ? matrices["R"].columns : kernel == "spmm" ? width : columns);
  if (kernel == "add") return intoResult([] { return GrB_Matrix_eWiseAdd_BinaryOp(result, nullptr, nullptr, GrB_PLUS_FP64, A, other, nullptr); });
  if (kernel == "spgemm") return intoResult([] { return GrB_mxm(result, nullptr, nullptr, ring, A, other, nullptr); });
  full(right, columns, kernel == "spmv" ? 1 : width);
  if (kernel == "spmm") return intoResult([] { return GrB_mxm(result, nullptr, nullptr, ring, A, right, nullptr); });
  if (kernel == "sddmm") {
    full(left, rows, width);
    return intoResult([] {
      check(GrB_mxm(result, A, nullptr, ring, left, right, GrB_DESC_RST1));
      return GrB_Matrix_eWiseMult_BinaryOp(result, nullptr, nullptr, GrB_TIMES_FP64, result, A, nullptr);
    });
  }
  GrB_Vector_free(&x);
  GrB_Vector_free(&y);
  check(GrB_Vector_new(&x, GrB_FP64, columns));
  check(GrB_Vector_new(&y, GrB_FP64, rows));
  check(GrB_Col_extract(x, nullptr, nullptr, right, GrB_ALL, columns, 0, nullptr));
  // Adding into a full vector is its fastest form of SpMV.
  return {[rows] {
            check(GrB_Vector_assign_FP64(y, nullptr, nullptr, 0, GrB_ALL, rows, nullptr));
            check(GrB_mxv(y, nullptr, GrB_PLUS_FP64, ring, A, x, nullptr));
          },
          [](Fingerprint& print) { addEntries(reinterpret_cast<GrB_Matrix>(y), print); }};
}
