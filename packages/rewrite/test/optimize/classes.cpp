#include <array>
#include <string>
#include <string_view>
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

void row_products(const Mat &a, const Mat &b, Mat &c) {
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b.size(); j++) {
      double s = 0;
      for (size_t k = 0; k < a[i].size(); k++) s += a[i][k] * b[j][k];
      c[i][j] = s;
    }
}

void matches(const std::string &text, std::string_view word, char *counts) {
  for (size_t i = 0; i + word.size() <= text.length(); i++) {
    float score = 0;
    for (size_t k = 0; k < word.size(); k++) score += text[i + k] == word[k] ? 0.7f : 0.1f;
    counts[i] = score;
  }
}

void moved(const std::vector<Site> &from, const std::vector<float> &weights, std::vector<Site> &to) {
  for (size_t i = 0; i < from.size(); i++) {
    Site site = from[i];
    for (float weight : weights) site.x += weight / (weight + site.x);
    to[i] = site;
  }
}

void into_sites(const std::vector<float> &weights, Site *sites, int n) {
  for (int i = 0; i < n; i++)
    for (size_t k = 0; k < weights.size(); k++) sites[i].x += 1 / (weights[k] + sites[i].x);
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
  Mat tall = table(61, 90), wide = table(51, 90), products = table(61, 51);
  row_products(tall, wide, products);
  show("row_products", products[60].data(), 51 * sizeof(double));
  tall[60].pop_back();
  row_products(tall, wide, products);
  show("row_products-ragged", products[60].data(), 51 * sizeof(double));
  std::string text(5000, 'a'), counts(5000, 0);
  for (char &letter : text) letter += 3 * next_value();
  const std::string word = text.substr(70, 40);
  matches(text, word, counts.data());
  show("matches", counts.data(), counts.size());
  matches(text, word, text.data() + 9);
  show("matches-overlapping", text.data(), text.size());
  std::vector<Site> sites((Site *)in, (Site *)in + 203), targets(203);
  moved(sites, weights, targets);
  show("moved", targets.data(), 203 * sizeof(Site));
  into_sites(weights, sites.data(), 150);
  show("into_sites", sites.data(), 150 * sizeof(Site));
  into_sites(weights, (Site *)weights.data(), 150);
  show("into_sites-overlapping", weights.data(), 301 * sizeof(float));
}
