#include "model/number_list.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

double read_item(std::string_view text) {
  constexpr std::string_view spaces = " \n\r\t";
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  double number = 0;
  const auto parsed = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size() ||
      !std::isfinite(number)) {
    throw DataError("an array of numbers holds something that is no finite number");
  }
  return number;
}

void read_one_by_one(std::string_view list, std::vector<double>& numbers) {
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    numbers.push_back(read_item(list.substr(start, end - start)));
    start = end + 1;
  }
}

/// A stretch of whole items.
struct alignas(cache_line) Stretch {
  std::string_view text;
  std::vector<double> numbers;

  void read() {
    numbers.clear();
    read_one_by_one(text, numbers);
  }
};

}  // namespace

std::vector<double> read_number_list(std::string_view list) {
  constexpr std::size_t stretch_bytes = std::size_t{64} << 10U;
  std::vector<double> numbers;
  if (list.size() < stretch_bytes) {
    read_one_by_one(list, numbers);
    return numbers;
  }
  std::vector<Stretch> stretches(threads_for(list.size(), 0));
  std::size_t start = 0;
  const auto cut = [&](unsigned worker) {
    if (start > list.size()) return false;
    const std::size_t end = std::min(list.find(',', start + stretch_bytes), list.size());
    stretches[worker].text = list.substr(start, end - start);
    start = end + 1;
    return true;
  };
  const auto append = [&](unsigned worker) {
    const Stretch& stretch = stretches[worker];
    if (numbers.empty()) {
      const std::size_t expected =
          stretch.numbers.size() * (1 + (list.size() / stretch.text.size()));
      reserve_in_huge_pages(numbers, expected + (expected / 8));
    }
    numbers.insert(numbers.end(), stretch.numbers.begin(), stretch.numbers.end());
  };
  run_pipeline({cut, [&](unsigned worker) { stretches[worker].read(); }, append},
               static_cast<unsigned>(stretches.size()));
  return numbers;
}

}  // namespace rosenblatt
