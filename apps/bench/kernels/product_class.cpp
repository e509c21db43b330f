#include "product_class.h"

void multiply(const Matrix &lhs, const Matrix &rhs, Matrix &result) {
  for (std::size_t i = 0; i < lhs.rows(); ++i) {
    for (std::size_t j = 0; j < rhs.cols(); ++j) {
      double acc = 0;
      for (std::size_t k = 0; k < lhs.cols(); ++k) {
        acc += lhs(i, k) * rhs(k, j);
      }
      result(i, j) = acc;
    }
  }
}
