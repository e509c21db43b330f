#include <vector>

class Spd {
 public:
  explicit Spd(int n) : n_(n), a_(n * n) {}
  double *data() { return a_.data(); }
  void Factor();

 private:
  int n_;
  std::vector<double> a_;
};
