// Times `read_dataset` on one file, and prints what a peer's result can be checked against.

#include <chrono>
#include <cstdio>
#include <exception>
#include <vector>

#include "rosenblatt/table.hpp"

int main(int argc, char** argv) try {
  using namespace rosenblatt;
  const auto start = std::chrono::steady_clock::now();
  const Dataset data = read_dataset({argv + 1, argv + argc});
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  const DataView& view = data.features.view();
  std::vector<double> last(column_count(view));
  copy_row(view, row_count(view) - 1, last);
  std::erase(last, 0.0);
  std::printf(R"({"seconds": %.6f, "rows": %zu, "features": %zu, "last_row": [)", seconds.count(),
              row_count(view), column_count(view));
  for (std::size_t j = 0; j < last.size(); ++j) std::printf("%s%.17g", j == 0 ? "" : ",", last[j]);
  std::puts("]}");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
