// Why a model scores as it does, in terms of the user's own columns.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/model.hpp"

namespace rosenblatt {

/// Whether the score can be split among the columns. That of a voted model, or of a kernel other
/// than the linear one, cannot.
[[nodiscard]] bool can_explain(const Model& model);

struct Importance {
  std::string column;
  /// The standard deviation of the column's contribution over the training rows. For several
  /// classes, the root mean square of theirs.
  double importance = 0;
  /// Its place in `Explainer::columns()`.
  std::size_t index = 0;
};

/// One column's contribution as its value changes: a curve through `points` for a number, or a bar
/// for each of `categories`. Other kinds of column have neither.
struct Effect {
  std::vector<double> points;
  std::vector<std::string> categories;
  /// One for each point or category.
  std::vector<double> contributions;
};

/// A word, or two, of a text column.
struct ClassWord {
  std::string column;
  std::string word;
  double weight = 0;
};

/// For each class, the `most` words that speak most for it, strongest first. Empty unless the model
/// is linear and has a text column.
[[nodiscard]] std::vector<std::vector<ClassWord>> class_words(const Model& model, std::size_t most);

class AdditiveRule;

/// Splits each score: score = base score + the sum of the columns' contributions, up to rounding.
/// A contribution is centred, so that it averages 0 over the training rows. If the model does not
/// record them, as in format 1, it is weight times value and the base score is the bias.
///
/// Two classes share one score, the positive class's, whichever class is named below.
class Explainer {
 public:
  /// The model must outlive it. Throws OptionError unless `can_explain(model)`.
  explicit Explainer(const Model& model);

  /// The schema's columns, or the features of a model that has none.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] double base_score(ClassId id) const;
  /// A value for each row and column, row by row. `classes` says whose score to split: one for all
  /// rows, one for each row, or none for the predicted classes.
  [[nodiscard]] std::vector<double> explain(const DataView& data,
                                            std::span<const ClassId> classes = {},
                                            unsigned threads = 0) const;
  /// Every column, largest first. Empty if the model does not record its training rows' spread.
  [[nodiscard]] std::vector<Importance> importances() const;
  [[nodiscard]] Effect effect(std::size_t column, ClassId id = 1) const;

 private:
  [[nodiscard]] std::size_t hyperplane_of(ClassId id) const;

  const Model* model_;
  std::vector<std::string> columns_;
  std::shared_ptr<const AdditiveRule> rule_;
};

/// `Explainer(model).importances()`, but empty for a model that cannot be explained.
[[nodiscard]] std::vector<Importance> importances(const Model& model);

}  // namespace rosenblatt
