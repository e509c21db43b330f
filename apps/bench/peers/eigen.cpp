// Eigen as a server for the benchmark. src/sparse/peer-process.ts describes the commands.
#include <Eigen/Sparse>
#include <unsupported/Eigen/SparseExtra>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using Sparse = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;
using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

static std::map<std::string, Sparse> matrices;
static Sparse sparseResult;
static Dense left, right, denseResult;
static Eigen::VectorXd x, y;

static double now() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static Dense denseOperand(long rows, long columns) {
  return Dense::NullaryExpr(rows, columns, [](long row, long column) { return ((7 * row + 3 * column) % 13 + 1) / 8.0; });
}

static void receiveMatrix() {
  std::string name;
  long rows, columns, entries;
  std::cin >> name >> rows >> columns >> entries;
  std::cin.get();
  Sparse& matrix = matrices[name] = Sparse(rows, columns);
  matrix.resizeNonZeros(entries);
  std::cin.read(reinterpret_cast<char*>(matrix.outerIndexPtr()), 4 * (rows + 1));
  std::cin.read(reinterpret_cast<char*>(matrix.innerIndexPtr()), 4 * entries);
  std::cin.read(reinterpret_cast<char*>(matrix.valuePtr()), 8 * entries);
}

static std::function<void()> select(const std::string& kernel) {
  const Sparse &A = matrices["A"], &S = matrices["S"], &R = matrices["R"];
  sparseResult = Sparse();
  denseResult = Dense();
  y = Eigen::VectorXd();
  if (kernel == "add") return [&] { sparseResult = A + S; };
  if (kernel == "spgemm") return [&] { sparseResult = A * R; };
  if (kernel == "spmv") {
    x = denseOperand(A.cols(), 1);
    return [&] { y.noalias() = A * x; };
  }
  right = denseOperand(A.cols(), 32);
  if (kernel == "spmm") return [&] { denseResult.noalias() = A * right; };
  // Eigen has no SDDMM: this is the loop that its users write, with vectorised dot products.
  left = denseOperand(A.rows(), 32);
  return [&] {
    sparseResult = A;
    for (long row = 0; row < A.rows(); row++)
      for (Sparse::InnerIterator entry(sparseResult, row); entry; ++entry)
        entry.valueRef() *= left.row(row).dot(right.row(entry.col()));
  };
}

static void printFingerprint() {
  double weighted = 0, magnitude = 0;
  auto add = [&](long row, long column, double value) {
    weighted += ((31 * row + 17 * column) % 101 + 1) * value;
    magnitude += std::abs(value);
  };
  for (long row = 0; row < y.size(); row++) add(row, 0, y[row]);
  for (long row = 0; row < denseResult.rows(); row++)
    for (long column = 0; column < denseResult.cols(); column++) add(row, column, denseResult(row, column));
  for (long row = 0; row < sparseResult.rows(); row++)
    for (Sparse::InnerIterator entry(sparseResult, row); entry; ++entry) add(row, entry.col(), entry.value());
  std::printf("%.17g %.17g\n", weighted, magnitude);
}

static void printMedianTime(const std::function<void()>& run, double budget) {
  std::vector<double> times;
  for (double end = now() + budget; times.empty() || now() < end;) {
    double start = now();
    run();
    times.push_back(now() - start);
  }
  std::sort(times.begin(), times.end());
  std::printf("%.17g\n", (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2);
}

int main() {
  std::ios::sync_with_stdio(false);
  std::function<void()> run;
  for (std::string command; std::cin >> command; std::fflush(stdout)) {
    if (command == "matrix") {
      receiveMatrix();
      std::puts("0");
      continue;
    }
    std::string argument;
    std::getline(std::cin >> std::ws, argument);
    if (command == "time") {
      printMedianTime(run, std::stod(argument));
    } else if (command == "read") {
      run = [argument] {
        Eigen::SparseMatrix<double> matrix;
        if (!Eigen::loadMarket(matrix, argument)) std::exit(1);
      };
      std::puts("0");
    } else {
      run = select(argument);
      run();
      printFingerprint();
    }
  }
}
