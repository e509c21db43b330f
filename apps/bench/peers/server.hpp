// What the native peers share. src/sparse/peer-process.ts describes the commands.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <vector>

struct Csr {
  long rows, columns;
  std::vector<int> starts, indices;
  std::vector<double> values;
};

static std::map<std::string, Csr> matrices;
constexpr long width = 32;

struct Fingerprint {
  double weighted = 0, magnitude = 0;

  void add(long row, long column, double value) {
    weighted += ((31 * row + 17 * column) % 101 + 1) * value;
    magnitude += std::abs(value);
  }

  void addDense(const double* values, long rows, long columns) {
    for (long at = 0; at < rows * columns; at++) add(at / columns, at % columns, values[at]);
  }
};

// Row-major, and aligned to a cache line.
struct Dense {
  std::vector<double> room;
  double* values = nullptr;

  void reset(long rows, long columns) {
    room.resize(rows * columns + 8);
    values = room.data() + (-reinterpret_cast<uintptr_t>(room.data()) & 63) / 8;
    for (long at = 0; at < rows * columns; at++) values[at] = ((7 * (at / columns) + 3 * (at % columns)) % 13 + 1) / 8.0;
  }
};

struct Selection {
  std::function<void()> run;
  std::function<void(Fingerprint&)> fingerprint;
};

// Each peer defines this. It leaves `run` empty for a kernel that it lacks.
static Selection selectKernel(const std::string& kernel, const std::string& path);

static double now() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

template <class T>
static void receive(std::vector<T>& array, long count) {
  array.resize(count);
  std::cin.read(reinterpret_cast<char*>(array.data()), count * sizeof(T));
}

static double medianTime(const std::function<void()>& run, double budget) {
  std::vector<double> times;
  for (double end = now() + budget; times.empty() || now() < end;) {
    double start = now();
    run();
    times.push_back(now() - start);
  }
  std::sort(times.begin(), times.end());
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

int main() {
  // Freed memory is reused, as in an engine of ours, so that no rival pays for fresh pages in each run.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  std::ios::sync_with_stdio(false);
  Selection selected;
  for (std::string command, argument; std::cin >> command; std::fflush(stdout)) {
    if (command == "matrix") {
      long entries;
      std::cin >> argument;
      Csr& matrix = matrices[argument];
      std::cin >> matrix.rows >> matrix.columns >> entries;
      std::cin.get();
      receive(matrix.starts, matrix.rows + 1);
      receive(matrix.indices, entries);
      receive(matrix.values, entries);
      std::puts("0");
      continue;
    }
    std::getline(std::cin >> std::ws, argument);
    if (command == "time") {
      std::printf("%.17g\n", medianTime(selected.run, std::stod(argument)));
      continue;
    }
    selected = command == "read" ? selectKernel(command, argument) : selectKernel(argument, "");
    if (!selected.run) {
      std::puts("none");
      continue;
    }
    Fingerprint print;
    selected.run();
    selected.fingerprint(print);
    std::printf("%.17g %.17g\n", print.weighted, print.magnitude);
  }
}
