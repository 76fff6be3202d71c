// Picks the algorithm for `train`.
#include "rosenblatt/train.hpp"

#include <utility>

#include "separability/max_margin.hpp"

namespace rosenblatt {

Trained train(const Examples& examples, std::vector<std::string> classes, const Options& options,
              Observer* observer) {
  if (options.algorithm == Algorithm::max_margin) {
    return train_max_margin(examples, std::move(classes), options, observer);
  }
  Trainer trainer(column_count(examples.data), classes.size(), options);
  const Report& report = trainer.fit(examples, observer);
  return {trainer.model(std::move(classes)), report};
}

Trained train(const DataView& data, const Labels& labels, const Options& options,
              Observer* observer) {
  return train(Examples{data, labels.ids}, labels.classes, options, observer);
}

}  // namespace rosenblatt
