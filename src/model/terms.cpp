// Checks a list of terms, and finds each in the text that holds them all.
#include "rosenblatt/terms.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "rosenblatt/error.hpp"

namespace rosenblatt {

Terms::Terms(std::string spellings, std::vector<std::uint32_t> counts, std::uint64_t texts)
    : data_(std::make_shared<Data>()) {
  if (spellings.size() > std::numeric_limits<std::uint32_t>::max()) {
    throw DataError("the terms of a text column are too long");
  }
  std::vector<std::uint32_t>& starts = data_->starts;
  starts.resize(counts.size() + 2);
  std::size_t found = 0;
  for (std::uint32_t at = 0; at < spellings.size() && found <= counts.size(); ++at) {
    starts[found + 1] = at + 1;
    found += static_cast<std::size_t>(spellings[at] == ' ');
  }
  const auto possible = [texts](std::uint32_t count) { return count > 0 && count <= texts; };
  if (found != counts.size() || starts[found] != spellings.size() ||
      !std::ranges::all_of(counts, possible)) {
    throw DataError("the terms of a text column do not match their counts");
  }
  data_->spellings = std::move(spellings);
  data_->counts = std::move(counts);
  data_->texts = texts;
}

std::string_view Terms::operator[](std::size_t term) const {
  const std::uint32_t start = data_->starts[term];
  return spellings().substr(start, data_->starts[term + 1] - start - 1);
}

bool Terms::operator==(const Terms& other) const {
  return data_ == other.data_ || (texts() == other.texts() && spellings() == other.spellings() &&
                                  std::ranges::equal(counts(), other.counts()));
}

}  // namespace rosenblatt
