// A column of prose: one TF-IDF feature for each of its terms.

#include "features/column_kind.hpp"
#include "features/text/prose.hpp"
#include "features/text/term_counter.hpp"
#include "features/text/text_encoder.hpp"

namespace rosenblatt {
namespace {

class TextFitter final : public ColumnFitter {
 public:
  explicit TextFitter(const Terms& known) : counter_(known) {}

  void add(const Cells& cells, std::span<const RowIndex> training, unsigned /*threads*/) override {
    for (const RowIndex row : training) counter_.add(cells.text(row));
    for (std::size_t row = 0; row < cells.size && training.empty(); ++row) {
      counter_.add(cells.text(row));
    }
  }

  void fit(Column& column, Notes& /*notes*/) override { column.terms = counter_.terms(); }

 private:
  TermCounter counter_;
};

class TextColumnEncoder final : public ColumnEncoder {
 public:
  explicit TextColumnEncoder(const Terms& terms) : encoder_(terms) {}

  /// A character starts at most a word, a pair and five runs, and an edge four more runs.
  [[nodiscard]] Room room() const override {
    constexpr std::size_t per_character = 8;
    return {per_character * (Tokenizer::most_added + 1), per_character};
  }

  void encode(const Cells& cells, FeatureWriter out) override {
    for (std::size_t row = 0; row < cells.size; ++row) {
      const auto [terms, values] = encoder_.encode(cells.text(row));
      // A row with text is always sparse.
      std::size_t at = out.ends[row];
      std::ranges::copy(values, out.values + at);
      for (const std::uint32_t term : terms) out.indices[at++] = out.first_feature + term;
      out.ends[row] = at;
    }
  }

 private:
  TextEncoder encoder_;
};

class TextKind final : public ColumnKind {
 public:
  [[nodiscard]] bool detect(const SampleColumn& sample, Column& column) const override {
    return sample.words.size() > sample.numbers.size() &&
           is_prose(column.name, sample.words, sample.alone);
  }

  [[nodiscard]] ColumnPlan::Role role(const Column& /*column*/) const override {
    return ColumnPlan::Role::text;
  }

  [[nodiscard]] std::unique_ptr<ColumnFitter> fitter(const Column& column) const override {
    return std::make_unique<TextFitter>(column.terms);
  }

  [[nodiscard]] std::unique_ptr<ColumnEncoder> encoder(const Column& column,
                                                       bool /*keep_blanks*/) const override {
    return std::make_unique<TextColumnEncoder>(column.terms);
  }
};

}  // namespace

const ColumnKind& text_kind() {
  static const TextKind kind;
  return kind;
}

}  // namespace rosenblatt
