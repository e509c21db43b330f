#include <vector>

template <typename T>
void room_reverb(const std::vector<T> &dry, const std::vector<T> &impulse, T gain, std::vector<T> &wet);
