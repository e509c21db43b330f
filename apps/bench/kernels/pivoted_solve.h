#include <cstddef>
#include <vector>

class Square {
public:
  explicit Square(std::size_t n) : n_(n), cells_(n * n) {}
  std::size_t size() const { return n_; }
  double *operator[](std::size_t row) { return &cells_[row * n_]; }

private:
  std::size_t n_;
  std::vector<double> cells_;
};

void pivoted_solve(Square &a, std::vector<double> &b);
