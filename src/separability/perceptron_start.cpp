#include "separability/perceptron_start.hpp"

#include <algorithm>
#include <vector>

#include "rosenblatt/trainer.hpp"

namespace rosenblatt::geometry {
namespace {

class BudgetObserver : public Observer {
 public:
  explicit BudgetObserver(const Budget& budget) : budget_(budget) {}

  bool cancelled() override { return budget_.cancelled() || budget_.out_of_time(); }

 private:
  const Budget& budget_;
};

}  // namespace

LinearRule perceptron_start(const Problem& problem, const Budget& budget) {
  const PointSet& sample = problem.sample;
  if (problem.joint() || std::min(sample.size(), sample.columns()) < 2000) return {};

  std::vector<ClassId> sides(row_count(sample.data()));
  for (RowIndex row = 0; row < sides.size(); ++row) sides[row] = problem.is_positive(row) ? 1 : 0;
  Options options = Options::defaults(Algorithm::plain);
  options.scale = true;
  options.epochs = 200;
  options.threads = budget.threads();
  Trainer trainer(sample.columns(), 2, options);
  BudgetObserver watch(budget);
  try {
    const Examples examples{sample.data(), sides, {}, sample.subset()};
    if (trainer.fit(examples, &watch).converged()) return std::get<LinearRule>(trainer.rule());
  } catch (const DataError&) {
    // Values that overflow the trainer are left to the search.
    return {};
  }
  budget.poll();
  return {};
}

}  // namespace rosenblatt::geometry
