#include <vector>

// Scales each row by its own factor. It streams once through memory, a few rows at a call.
void row_normalise(std::vector<double> &table, const std::vector<double> &factor, std::size_t width) {
  for (std::size_t r = 0; r < factor.size(); r++)
    for (std::size_t c = 0; c < width; c++) table[r * width + c] = table[r * width + c] * factor[r] + 0.5;
}
