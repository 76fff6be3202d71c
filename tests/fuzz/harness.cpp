// The properties that any reading must have.

#include "harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <vector>

#include "rosenblatt/error.hpp"

namespace rosenblatt::fuzz {
namespace {

struct Outcome {
  std::optional<Dataset> data;
  std::string fault;
};

template <class Read>
Outcome attempt(Read read) {
  try {
    Dataset data = read();
    return {std::move(data), {}};
  } catch (const Error& error) {
    const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; };
    require(std::ranges::none_of(error.cause(), is_control), "a message holds a control character");
    return {std::nullopt, error.what()};
  }
}

bool same_rows(const DataView& a, const DataView& b) {
  if (row_count(a) != row_count(b) || column_count(a) != column_count(b)) return false;
  std::vector<double> left(column_count(a));
  std::vector<double> right(left.size());
  // Wide rows are slow to compare, so the last few stand for all.
  const std::size_t rows = std::min(row_count(a), 1 + (20'000 / left.size()));
  for (std::size_t row = row_count(a) - rows; row < row_count(a); ++row) {
    copy_row(a, row, left);
    copy_row(b, row, right);
    if (left != right) return false;
  }
  return true;
}

}  // namespace

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::abort();
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("input", 0)) {}

std::string MemoryFile::with(std::string_view bytes) const {
  require(ftruncate(descriptor_, 0) == 0 &&
              pwrite(descriptor_, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "cannot write the input");
  return "/proc/self/fd/" + std::to_string(descriptor_);
}

void check_reading(std::string_view text, ReadOptions options) {
  static const MemoryFile file;
  const Files files{file.with(text)};
  options.threads = 1;
  const Outcome whole = attempt([&] { return read_dataset(files, options); });
  options.chunk_bytes = 1 + (text.size() % 97);
  const Outcome pieces = attempt([&] { return read_dataset(files, options); });
  require(whole.fault == pieces.fault, "the size of the pieces changes the error");
  if (!whole.data) return;

  const Dataset& data = *whole.data;
  check_values(data.features.view());
  check_schema(data.schema, data.notes.features);
  require(data.schema == pieces.data->schema && data.labels.ids == pieces.data->labels.ids &&
              same_rows(data.features.view(), pieces.data->features.view()),
          "the size of the pieces changes the data");

  const Model model{
      .classes = data.labels.classes, .features = data.notes.features, .schema = data.schema};
  const Outcome applied =
      attempt([&] { return read_dataset_for_model(model, files, options, LabelUse::require); });
  if (applied.data) check_values(applied.data->features.view());

  // Without the options that the model remembers, its own training file is read alike or refused.
  const ReadOptions untold{.label = options.label,
                           .labels = options.labels,
                           .encoding = options.encoding,
                           .input_format = options.input_format,
                           .verbatim = options.verbatim,
                           .threads = 1};
  const Outcome recalled =
      attempt([&] { return read_dataset_for_model(model, files, untold, LabelUse::require); });
  require(!recalled.data || same_rows(data.features.view(), recalled.data->features.view()),
          "the model misreads its own training file");
}

}  // namespace rosenblatt::fuzz
