#include <cstddef>
#include <vector>

class Matrix {
public:
  Matrix(std::size_t rows, std::size_t cols) : rows_(rows), cols_(cols), data_(rows * cols) {}
  double &operator()(std::size_t r, std::size_t c) { return data_[r * cols_ + c]; }
  double operator()(std::size_t r, std::size_t c) const { return data_[r * cols_ + c]; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  double *data() { return data_.data(); }

private:
  std::size_t rows_, cols_;
  std::vector<double> data_;
};

void factor_risk(const Matrix &loadings, const Matrix &factor_cov, const std::vector<double> &specific,
                 Matrix &risk);
