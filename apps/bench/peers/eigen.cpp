#include <Eigen/Sparse>
#include <unsupported/Eigen/SparseExtra>

#include "server.hpp"

using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;
using Rows = Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
using Vector = Eigen::Map<Eigen::VectorXd>;

static Sparse A, other, sparseResult;
static Dense left, right, result;

static Sparse copyOf(const Csr& matrix) {
  return Eigen::Map<const Sparse>(matrix.rows, matrix.columns, matrix.values.size(), matrix.starts.data(),
                                  matrix.indices.data(), matrix.values.data());
}

static void addSparse(Fingerprint& print) {
  for (long row = 0; row < sparseResult.rows(); row++)
    for (Sparse::InnerIterator entry(sparseResult, row); entry; ++entry) print.add(row, entry.col(), entry.value());
}

// Eigen has no SDDMM: this is the loop that its users write, with vectorised dot products.
static void sampledProduct() {
  const Rows U(left.values, A.rows(), width), V(right.values, A.cols(), width);
  sparseResult = A;
#pragma omp parallel for schedule(dynamic, 256)
  for (long row = 0; row < A.rows(); row++)
    for (Sparse::InnerIterator entry(sparseResult, row); entry; ++entry) entry.valueRef() *= U.row(row).dot(V.row(entry.col()));
}

static Selection selectKernel(const std::string& kernel, const std::string& path) {
  if (kernel == "read") {
    return {[path] {
              Eigen::SparseMatrix<double> matrix;
              if (!Eigen::loadMarket(matrix, path)) std::exit(1);
            },
            [](Fingerprint&) {}};
  }
  A = copyOf(matrices["A"]);
  other = copyOf(matrices[kernel == "add" ? "S" : "R"]);
  if (kernel == "add") return {[] { sparseResult = A + other; }, addSparse};
  if (kernel == "spgemm") return {[] { sparseResult = A * other; }, addSparse};
  const long columns = kernel == "spmv" ? 1 : width;
  left.reset(A.rows(), columns);
  right.reset(A.cols(), columns);
  result.reset(A.rows(), columns);
  auto addDense = [columns](Fingerprint& print) { print.addDense(result.values, A.rows(), columns); };
  if (kernel == "spmv") return {[] { Vector(result.values, A.rows()).noalias() = A * Vector(right.values, A.cols()); }, addDense};
  if (kernel == "spmm")
    return {[] { Rows(result.values, A.rows(), width).noalias() = A * Rows(right.values, A.cols(), width); }, addDense};
  return {sampledProduct, addSparse};
}
