// later_epochs FILE ALGORITHM ORDER: the median seconds of an epoch, in memory and then streamed.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <vector>

#include "rosenblatt/stream.hpp"

namespace rosenblatt {
namespace {

class Stopwatch : public Observer {
 public:
  void on_pass(const Pass& /*pass*/) override {
    const auto now = std::chrono::steady_clock::now();
    seconds_.push_back(std::chrono::duration<double>(now - last_).count());
    last_ = now;
  }

  [[nodiscard]] double median() {
    std::ranges::sort(seconds_);
    return seconds_.at(seconds_.size() / 2);
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  std::vector<double> seconds_;
};

void compare(const Files& files, std::string_view algorithm, std::string_view order) {
  Recipe recipe{Options::defaults(from_name<Algorithm>("algorithm", algorithm))};
  recipe.options.order = from_name<Order>("order", order);
  recipe.options.epochs = 9;
  Stopwatch in_memory;
  Stopwatch streamed;
  (void)recipe.train(read_dataset(files), {}, &in_memory);
  (void)train_stream(files, {}, recipe, {}, &streamed);
  std::printf("%g %g\n", in_memory.median(), streamed.median());
}

}  // namespace
}  // namespace rosenblatt

int main(int count, char** arguments) try {
  if (count != 4) return 2;
  rosenblatt::compare({arguments[1]}, arguments[2], arguments[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
