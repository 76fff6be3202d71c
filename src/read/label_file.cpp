// Joins the rows of one file to the labels in another.

#include "read/label_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "read/csv/dialect_detection.hpp"
#include "read/csv/sniffer.hpp"
#include "rosenblatt/text.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

/// A file of one label to a row, in any format. It takes four bytes of memory for each.
struct LabelFile {
  std::string name;
  std::string heading;
  Dictionary words;
  /// `no_word` for a blank.
  std::vector<std::uint32_t> codes;
  std::string skipped_word;

  LabelFile(const std::string& path, const ReadOptions& given, const FileSample& data,
            Observer* observer) {
    const ReadOptions options{.encoding = given.encoding,
                              .input_format = Format::table,
                              .header = false,
                              .missing = given.missing,
                              .verbatim = true,
                              .threads = given.threads};
    // With a test for headers, the sniffer takes spaces for part of a lone cell.
    const SnifferHints hints{.is_header = [](auto /*cells*/) { return false; }, .least_width = 1};
    const std::unique_ptr<RowSource> source = open_source(path, options, hints, observer);
    name = source->name();
    const FileSample& sample = source->sample();
    // pandas writes its index first, under an empty header cell.
    const bool has_index =
        sample.names.size() == 2 && !sample.rows.empty() && sample.rows[0].cells[0].empty();
    if (sample.names.size() > 1 && !has_index) {
      throw DataError(fmt::format("there are {}, and a file of labels has one; write one label to "
                                  "a line",
                                  counted(sample.names.size(), "column")),
                      {name});
    }
    ParsePlan plan{.fields = std::vector<ColumnPlan>(sample.names.size())};
    plan.fields.back().role = ColumnPlan::Role::label;
    source->parse(plan, [this](const Chunk& chunk) { add(chunk); }, {});
    if (sample.header) {
      heading = sample.names.back();
    } else if (!codes.empty() && codes[0] != no_word &&
               (has_index || (starts_with_heading(data) && given.header != false))) {
      heading = words.word(codes[0]);
      codes.erase(codes.begin());
    }
  }

  void add(const Chunk& chunk) {
    auto skipped = chunk.skipped.begin();
    const std::int32_t* label = chunk.rows.labels.data();
    for (std::size_t row = 0; row < chunk.rows.count + chunk.skipped.size(); ++row) {
      const bool is_blank = skipped != chunk.skipped.end() && *skipped == row;
      if (is_blank) ++skipped;
      codes.push_back(is_blank
                          ? no_word
                          : words.code(0, chunk.labels.word(static_cast<std::size_t>(*label++))));
    }
    if (!chunk.skipped_word.empty()) skipped_word = chunk.skipped_word;
  }

  /// A wrong answer cannot pass unseen, since the counts would then differ.
  [[nodiscard]] bool starts_with_heading(const FileSample& data) const {
    const std::string_view first = words.word(codes[0]);
    if (looks_numeric(first)) return first == "0" && data.header && data.names[0] == "0";
    if (std::ranges::count(codes, codes[0]) > 1) return false;
    return data.header || names_the_label(first) ||
           (words.size() > 1 && looks_numeric(words.word(1)));
  }
};

class JoinedSource final : public RowSource {
 public:
  JoinedSource(std::unique_ptr<RowSource> rows, LabelFile labels)
      : rows_(std::move(rows)), labels_(std::move(labels)), sample_(rows_->sample()) {
    sample_.has_labels = true;
    sample_.label_file = labels_.name;
    if (sample_.format == Format::libsvm) return;
    sample_.names.push_back(labels_.heading.empty() ? "label" : labels_.heading);
    sample_.names = distinct_names(sample_.names);
    if (!sample_.declared.empty()) sample_.declared.emplace_back();
    for (std::size_t row = 0; row < sample_.rows.size(); ++row) {
      const std::uint32_t code = row < labels_.codes.size() ? labels_.codes[row] : no_word;
      sample_.rows[row].cells.emplace_back(code == no_word ? "" : labels_.words.word(code));
    }
  }

  [[nodiscard]] const std::string& name() const override { return rows_->name(); }
  [[nodiscard]] const FileSample& sample() const override { return sample_; }
  [[nodiscard]] Dialect dialect() const override { return rows_->dialect(); }

  void parse(const ParsePlan& plan, const std::function<void(Chunk&)>& take,
             const std::function<void()>& after_take) override {
    ParsePlan unlabelled = plan;
    unlabelled.reads_labels = false;
    if (sample_.format == Format::table) unlabelled.fields.pop_back();
    std::size_t count = 0;
    const auto join = [&](Chunk& chunk) {
      const std::size_t first = std::exchange(count, count + chunk.rows.count);
      // Rows past the last label are only counted.
      if (count > labels_.codes.size()) return;
      if (plan.reads_labels)
        attach(std::span(labels_.codes).subspan(first, chunk.rows.count), chunk);
      take(chunk);
    };
    rows_->parse(unlabelled, join, after_take);
    if (count == labels_.codes.size()) return;
    throw DataError(
        fmt::format(
            "there {} {}{} for the {} of {}; give one label for each row, and a header in "
            "both files or in neither",
            labels_.codes.size() == 1 ? "is" : "are", counted(labels_.codes.size(), "label"),
            labels_.heading.empty() ? "" : " below the header " + in_quotes(labels_.heading),
            counted(count, "row"), in_quotes(name())),
        {labels_.name});
  }

 private:
  void attach(std::span<const std::uint32_t> codes, Chunk& chunk) const {
    for (const std::uint32_t code : codes) {
      if (code == no_word)
        chunk.skipped.push_back(static_cast<std::uint32_t>(chunk.rows.labels.size()));
      chunk.rows.labels.push_back(code == no_word ? -1
                                                  : static_cast<std::int32_t>(chunk.labels.code(
                                                        0, labels_.words.word(code))));
    }
    chunk.skipped_word = labels_.skipped_word;
    chunk.drop_rows(chunk.skipped);
  }

  std::unique_ptr<RowSource> rows_;
  LabelFile labels_;
  FileSample sample_;
};

}  // namespace

std::unique_ptr<RowSource> with_label_file(std::unique_ptr<RowSource> rows, const std::string& path,
                                           const ReadOptions& options, Observer* observer) {
  LabelFile labels(path, options, rows->sample(), observer);
  return std::make_unique<JoinedSource>(std::move(rows), std::move(labels));
}

}  // namespace rosenblatt
