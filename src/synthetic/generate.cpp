// Makes synthetic rows on several threads, in memory or as text.
#include "rosenblatt/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <string>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "base/pipeline.hpp"
#include "rosenblatt/error.hpp"
#include "synthetic/sampler.hpp"
#include "text/format_double.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t values_per_block = 1U << 14U;
/// Drawing and printing one value, in the units of `threads_for`.
constexpr std::size_t work_per_value = 100;
constexpr std::size_t widest_index = 10;
constexpr std::size_t widest_cell = widest_index + exact_room;

std::size_t rows_per_block(const Sampler& sampler) {
  return divide_up(values_per_block, sampler.features());
}

unsigned threads_to_use(const GenerateOptions& options, const Sampler& sampler) {
  const std::uint64_t rows = std::min<std::uint64_t>(options.rows, max_rows);
  return threads_for(rows * sampler.features() * work_per_value, options.threads);
}

/// The text of consecutive rows.
class alignas(cache_line) RowText {
 public:
  RowText(const Sampler& sampler, SyntheticFormat format)
      : sampler_(sampler), classes_(sampler.classes()), format_(format) {}

  void choose(std::uint64_t first, std::size_t rows) {
    first_ = first;
    rows_ = rows;
  }

  void print() {
    const std::size_t width = sampler_.features();
    values_.resize(rows_ * width);
    labels_.resize(rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
      labels_[i] = sampler_.draw(first_ + i, std::span(values_).subspan(i * width, width));
    }
    text_.resize(rows_ * (width + 1) * widest_cell);
    char* out = text_.data();
    ExactPrinter printer(values_);
    for (std::size_t i = 0; i < rows_; ++i) {
      out = format_ == SyntheticFormat::csv ? print_csv(out, i, printer)
                                            : print_libsvm(out, i, printer);
      *out++ = '\n';
    }
    text_.resize(static_cast<std::size_t>(out - text_.data()));
  }

  [[nodiscard]] std::string_view text() const { return {text_.data(), text_.size()}; }

 private:
  char* print_label(char* out, std::size_t row) const {
    return std::ranges::copy(classes_[static_cast<std::size_t>(labels_[row])], out).out;
  }

  char* print_csv(char* out, std::size_t row, ExactPrinter& printer) const {
    for (std::size_t left = sampler_.features(); left > 0; --left) {
      out = printer.write_next(out);
      *out++ = ',';
    }
    return print_label(out, row);
  }

  char* print_libsvm(char* out, std::size_t row, ExactPrinter& printer) const {
    out = print_label(out, row);
    for (std::size_t j = 0; j < sampler_.features(); ++j) {
      *out = ' ';
      char* end = std::to_chars(out + 1, out + widest_index, j + 1).ptr;
      *end = ':';
      end = printer.write_next(end + 1);
      if (values_[(row * sampler_.features()) + j] != 0) out = end;
    }
    return out;
  }

  const Sampler& sampler_;
  std::vector<std::string> classes_;
  SyntheticFormat format_;
  std::uint64_t first_ = 0;
  std::size_t rows_ = 0;
  std::vector<double> values_;
  std::vector<ClassId> labels_;
  Buffer<char> text_;
};

std::string csv_header(std::size_t features) {
  std::string header;
  for (std::size_t j = 1; j <= features; ++j) header += fmt::format("x{},", j);
  return header + "label\n";
}

}  // namespace

std::span<const std::string_view> names(SyntheticFormat /*type*/) {
  static constexpr std::array<std::string_view, 2> all{"csv", "libsvm"};
  return all;
}

Synthetic generate(const GenerateOptions& options) {
  const Sampler sampler(options);
  if (options.rows > max_rows) throw OptionError("too many rows to hold; write them as text");
  const std::size_t width = sampler.features();
  const std::size_t block_rows = rows_per_block(sampler);
  std::vector<double> values(options.rows * width);
  Labels labels{std::vector<ClassId>(options.rows), sampler.classes()};

  parallel_for(divide_up(options.rows, block_rows), threads_to_use(options, sampler),
               [&](std::size_t block, unsigned /*worker*/) {
                 const std::size_t end = std::min(labels.ids.size(), (block + 1) * block_rows);
                 for (std::size_t row = block * block_rows; row < end; ++row) {
                   const auto out = std::span(values).subspan(row * width, width);
                   labels.ids[row] = sampler.draw(row, out);
                 }
               });
  return {Matrix::dense(std::move(values), options.rows, width), std::move(labels)};
}

void generate(const GenerateOptions& options, SyntheticFormat format,
              const std::function<void(std::string_view)>& write, Observer* observer) {
  const Sampler sampler(options);
  if (format == SyntheticFormat::csv) write(csv_header(sampler.features()));

  const unsigned threads = threads_to_use(options, sampler);
  std::vector<RowText> blocks(threads, RowText(sampler, format));
  std::atomic<std::uint64_t> done{0};
  const auto deal = [&](unsigned worker) {
    const std::size_t rows = std::min<std::uint64_t>(options.rows - done, rows_per_block(sampler));
    blocks[worker].choose(done.fetch_add(rows), rows);
    return rows > 0;
  };
  const auto poll = [&] {
    if (observer == nullptr) return;
    if (observer->cancelled()) throw Interrupted();
    observer->on_progress("generating", done, options.rows);
  };
  run_pipeline({.read = deal,
                .work = [&](unsigned worker) { blocks[worker].print(); },
                .take = [&](unsigned worker) { write(blocks[worker].text()); },
                .poll = poll},
               threads);
}

}  // namespace rosenblatt
