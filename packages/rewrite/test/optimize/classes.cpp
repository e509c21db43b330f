#include <array>
#include <vector>
#include "check.h"

using Mat = std::vector<std::vector<double>>;
void vv(const Mat &A, const Mat &B, Mat &C) {
  for (size_t i = 0; i < A.size(); i++)
    for (size_t j = 0; j < B[0].size(); j++)
      for (size_t k = 0; k < B.size(); k++) C[i][j] += A[i][k] * B[k][j];
}
class M {
 public:
  M(size_t r, size_t c) : r_(r), c_(c), d_(r * c) {}
  size_t rows() const { return r_; }
  size_t cols() const { return c_; }
  double &operator()(size_t i, size_t j) { return d_[i * c_ + j]; }
  double operator()(size_t i, size_t j) const { return d_[i * c_ + j]; }
  M operator*(const M &o) const;
 private:
  size_t r_, c_; std::vector<double> d_;
};
M mul(const M &a, const M &b) {
  M c(a.rows(), b.cols());
  for (size_t i = 0; i < a.rows(); ++i)
    for (size_t j = 0; j < b.cols(); ++j) {
      auto s = 0.0;
      for (size_t k = 0; k < a.cols(); ++k) s += a(i, k) * b(k, j);
      c(i, j) = s;
    }
  return c;
}
M M::operator*(const M &o) const {
  M c(r_, o.c_);
  for (size_t i = 0; i < r_; ++i)
    for (size_t j = 0; j < o.c_; ++j)
      for (size_t k = 0; k < c_; ++k) c(i, j) += (*this)(i, k) * o(k, j);
  return c;
}
template <typename T> void product(int n, const T *a, const T *b, T *c) {
  for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) { T s = T(); for (int k = 0; k < n; k++) s += a[i * n + k] * b[k * n + j]; c[i * n + j] = s; }
}

struct Site { float x, y; };
void nearest(const std::vector<Site> &sites, const std::vector<float> &weights, std::vector<float> &out) {
  size_t next = 0;
  for (float weight : weights) {
    Site best{};
    for (const auto &site : sites) best.x += weight / (weight + site.x * site.y);
    out[next++] = best.x + best.y;
  }
}

void column_sums(const std::vector<std::array<float, 203>> &rows, std::array<float, 203> &sums) {
  for (size_t j = 0; j < sums.size(); j++)
    for (size_t i = 0; i < rows.size(); i++) sums[j] += rows[i][j];
}

static Mat table(size_t rows, size_t cols) {
  Mat result(rows, std::vector<double>(cols));
  for (auto &row : result) for (double &value : row) value = next_value() / 64;
  return result;
}

static M matrix(size_t rows, size_t cols) {
  M result(rows, cols);
  for (size_t i = 0; i < rows * cols; i++) result(0, i) = next_value();
  return result;
}

int main() {
  Mat a = table(51, 51), b = table(51, 51), c = table(51, 51);
  vv(a, b, c);
  show("vv", c[50].data(), 51 * sizeof(double));
  vv(a, b, b);
  show("vv-shared", b[50].data(), 51 * sizeof(double));
  const M left = matrix(47, 131), right = matrix(131, 43);
  M byGetters = mul(left, right);
  show("mul", &byGetters(0, 0), 47 * 43 * sizeof(double));
  M byMembers = left * right;
  show("operator", &byMembers(0, 0), 47 * 43 * sizeof(double));
  float *in = floats(2 * 67 * 67, 1), *out = floats(67 * 67, 1);
  product(67, in, in + 67 * 67, out);
  show("product", out, 67 * 67 * sizeof *out);
  std::vector<float> weights(in, in + 301), sums(301);
  nearest(std::vector<Site>((Site *)in, (Site *)in + 203), weights, sums);
  show("nearest", sums.data(), 301 * sizeof(float));
  std::vector<std::array<float, 203>> rows(401);
  for (auto &row : rows) row.fill(next_value());
  std::array<float, 203> totals{1, 2};
  column_sums(rows, totals);
  show("column_sums", totals.data(), sizeof totals);
}
