// Temporary files and short ways to read them, for the tests of reading.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "io/files.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt {

using Rows = std::vector<std::vector<double>>;
using Words = std::vector<std::string>;

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view bytes) {
    const int descriptor = mkstemp(path.data());
    write_all(descriptor, bytes, path);
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path.c_str()); }

  std::string path = testing::TempDir() + "reading-XXXXXX";
};

inline Dataset read_text(std::string_view text, const ReadOptions& options = {}) {
  return read_dataset({TemporaryFile(text).path}, options);
}

inline Rows rows_of(const Matrix& matrix) {
  Rows rows(row_count(matrix.view()), std::vector<double>(column_count(matrix.view())));
  for (std::size_t i = 0; i < rows.size(); ++i) copy_row(matrix.view(), i, rows[i]);
  return rows;
}

inline Words names_of(const Dataset& data) {
  return feature_names(data.schema, column_count(data.features.view()));
}

/// All of a model that reading needs.
inline Model model_of(const Dataset& data) {
  return {.classes = data.labels.classes, .features = data.notes.features, .schema = data.schema};
}

inline std::string as_flag(const OptionMention& option) {
  std::string flag =
      (option.form == OptionMention::Form::off ? "--no-" : "--") + std::string(option.name);
  std::ranges::replace(flag, '_', '-');
  return option.form == OptionMention::Form::with_value ? flag + " " + std::string(option.value)
                                                        : flag;
}

/// `line:column: cause` of the DataError that `work` throws.
template <class Work>
std::string fault_of(Work work) {
  try {
    work();
  } catch (const DataError& error) {
    return std::to_string(error.place().line) + ":" + std::to_string(error.place().column) + ": " +
           spell_options(error.cause(), as_flag);
  }
  return "no fault";
}

inline std::string fault_in(std::string_view text, const ReadOptions& options = {}) {
  return fault_of([&] { (void)read_text(text, options); });
}

inline auto is_fault(const std::string& place, const std::string& words) {
  return testing::AllOf(testing::StartsWith(place + ": "), testing::HasSubstr(words));
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace rosenblatt
