// Training: in one call, or on a Trainer that goes on later.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "pickling.hpp"
#include "rosenblatt/train.hpp"
#include "signals.hpp"
#include "weights.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

using OnEpoch = std::optional<nb::typed<nb::callable, void(Pass)>>;

class PassObserver : public SignalObserver {
 public:
  explicit PassObserver(OnEpoch callback) : callback_(std::move(callback)) {}

  void on_pass(const Pass& pass) override {
    if (callback_) call_python([&] { (*callback_)(Pass(pass)); });
  }

 private:
  OnEpoch callback_;
};

/// No run of updates from values of this size can reach an overflow. False for NaN.
template <class T>
bool moderate(std::span<const T> values) {
  return std::ranges::all_of(values, [](double value) { return std::abs(value) < 1e30; });
}

/// A Trainer, and what is needed to extend it by a batch so that a failure changes nothing.
struct Learner {
  Trainer trainer;
  /// Known only since `note` last saw the weights.
  std::size_t weight_count = 0;
  bool moderate_weights = false;

  void note(const LinearRule& rule) {
    weight_count = rule.weights.size();
    moderate_weights = moderate(std::span(rule.weights)) && moderate(std::span(rule.bias));
  }

  /// Whether checking the batch is cheaper than copying the weights, and shows that it cannot fail.
  [[nodiscard]] bool can_learn_in_place(const Examples& batch) const {
    constexpr std::size_t most_values = 100'000;
    if (!moderate_weights || value_count(batch.data) > std::min(weight_count, most_values)) {
      return false;
    }
    check_values(batch.data);
    const auto moderate_rows = []<class View>(const View& view) {
      if constexpr (requires { view.starts; }) {
        return moderate(std::span(view.values, view.values + view.starts[view.rows]));
      } else {
        return view.rows == 1 && moderate(std::span(view.values, view.columns));
      }
    };
    const Options& options = trainer.options();
    return std::visit(moderate_rows, batch.data) && moderate(batch.sample_weights) &&
           std::ranges::none_of(batch.sample_weights, [](double weight) { return weight < 0; }) &&
           moderate(std::span(&options.eta, 1)) && moderate(std::span(options.class_weights));
  }
};

Report one_pass(Trainer& trainer, const Examples& batch, Observer* observer) {
  trainer.begin_run();
  if (trainer.learn(batch, observer)) trainer.end_pass(observer);
  return trainer.report();
}

Report learn(Learner& self, const Matrix& rows, const Vector<ClassId>& labels,
             const Vector<double>& weights) {
  const Examples batch = examples_of(rows, labels, weights);
  if (self.can_learn_in_place(batch)) return one_pass(self.trainer, batch, nullptr);

  Trainer copy = self.trainer;
  Report report =
      interruptibly([&](Observer* observer) { return one_pass(copy, batch, observer); });
  const Rule rule = copy.rule();
  if (const auto* linear = std::get_if<LinearRule>(&rule)) self.note(*linear);
  self.trainer = std::move(copy);
  return report;
}

Report fit(Learner& self, const Matrix& rows, const Vector<ClassId>& labels,
           const Vector<double>& weights, OnEpoch on_pass) {
  const Examples examples = examples_of(rows, labels, weights);
  self.moderate_weights = false;
  PassObserver observer(std::move(on_pass));
  return observer.run([&] { return self.trainer.fit(examples, &observer); });
}

std::pair<Model, Report> train_model(const Matrix& rows, const Vector<ClassId>& labels,
                                     const Vector<double>& weights,
                                     std::vector<std::string> classes, const Options& options,
                                     OnEpoch on_pass) {
  const Examples examples = examples_of(rows, labels, weights);
  PassObserver observer(std::move(on_pass));
  auto [model, report] =
      observer.run([&] { return train(examples, std::move(classes), options, &observer); });
  return {std::move(model), std::move(report)};
}

/// Gives `model`, whose weights a user may have edited, what `source` needs to go on learning.
void resume_like(Model& model, const Model& source) {
  if (model.features != source.features || model.classes.size() != source.classes.size()) return;
  model.statistics = source.statistics;
  const auto* rule = std::get_if<LinearRule>(&model.rule);
  if (source.last && rule != nullptr && *rule == std::get<LinearRule>(source.rule))
    model.last = source.last;
}

void bind_mixing(nb::module_& module, nb::class_<Learner>& learner) {
  nb::class_<Statistics> statistics(module, "Statistics");
  statistics.def(nb::init<>())
      .def(
          "add",
          [](Statistics& self, const Matrix& rows, const Vector<ClassId>& labels) {
            const Examples examples = examples_of(rows, labels);
            const WithoutGil released;
            self.add(examples, 1);
          },
          "rows"_a, "labels"_a)
      .def("merge", &Statistics::merge, "other"_a);
  pickle_with(
      statistics,
      [](const Statistics& self) {
        const Statistics::Sample& s = self.sample;
        return nb::make_tuple(self.rows, to_bytes(self.class_rows), to_bytes(self.features), s.seed,
                              s.least_rank, to_bytes(s.ranks), to_bytes(s.labels),
                              to_bytes(s.values), to_bytes(s.indices), to_bytes(s.starts));
      },
      [](Statistics& self, const nb::tuple& state) {
        new (&self) Statistics{nb::cast<std::uint64_t>(state[0]),
                               from_bytes<std::uint64_t>(state[1]),
                               from_bytes<Statistics::Feature>(state[2]),
                               {nb::cast<std::uint64_t>(state[3]), nb::cast<std::uint8_t>(state[4]),
                                from_bytes<std::uint8_t>(state[5]), from_bytes<ClassId>(state[6]),
                                from_bytes<double>(state[7]), from_bytes<std::int32_t>(state[8]),
                                from_bytes<std::int32_t>(state[9])}};
      });

  const auto share_of = [](const Vector<double>& sums) {
    return Share{{sums.data(), sums.data() + sums.size()}};
  };
  module.def(
      "add_shares",
      [=](const std::vector<Vector<double>>& shares) {
        Share total = share_of(shares.at(0));
        for (const auto& share : std::span(shares).subspan(1)) total += share_of(share);
        return to_array(std::move(total.sums));
      },
      "shares"_a);
  learner
      .def_prop_ro("needs_statistics",
                   [](const Learner& self) { return self.trainer.needs_statistics(); })
      .def(
          "calibrate", [](Learner& self, const Statistics& all) { self.trainer.calibrate(all); },
          "statistics"_a)
      .def(
          "share",
          [](const Learner& self, const Matrix& rows, const Vector<ClassId>& labels,
             const Vector<double>& weights, std::uint64_t number) {
            const Examples partition = examples_of(rows, labels, weights);
            return to_array(interruptibly([&](Observer*) {
                              return self.trainer.share(partition, number);
                            }).sums);
          },
          "rows"_a, "labels"_a, "weights"_a.none(), "number"_a)
      .def(
          "mix",
          [=](Learner& self, const Vector<double>& total, OnEpoch on_pass) {
            self.moderate_weights = false;
            PassObserver observer(std::move(on_pass));
            return observer.run([&] { return self.trainer.mix(share_of(total), &observer); });
          },
          "total"_a, "on_pass"_a.none())
      .def("begin_run", [](Learner& self) { self.trainer.begin_run(); })
      .def("report", [](const Learner& self) { return self.trainer.report(); });
}

}  // namespace

void bind_trainer(nb::module_& module) {
  module.def("train", &train_model, "rows"_a, "labels"_a, "weights"_a.none(), "classes"_a,
             "options"_a, "on_pass"_a.none());

  module.def("resume_like", &resume_like, "model"_a, "source"_a);

  nb::class_<Learner> learner(module, "Trainer");
  learner
      .def(
          "__init__",
          [](Learner* self, std::size_t features, std::size_t classes, const Options& options) {
            new (self) Learner{Trainer(features, classes, options)};
          },
          "features"_a, "classes"_a, "options"_a)
      .def(
          "model",
          [](const Learner& self, std::vector<std::string> classes) {
            return self.trainer.model(std::move(classes));
          },
          "classes"_a)
      .def(
          "__init__",
          [](Learner* self, const Model& model, const Options& options) {
            new (self) Learner{Trainer(model, options)};
          },
          "model"_a, "options"_a)
      .def(
          "extend",
          [](Learner& self, const std::vector<std::size_t>& feature_positions, std::size_t features,
             const std::vector<std::size_t>& class_positions, std::size_t classes) {
            self.moderate_weights = false;
            self.trainer.extend(feature_positions, features, class_positions, classes);
          },
          "feature_positions"_a, "features"_a, "class_positions"_a, "classes"_a)
      .def(
          "make_resumable",
          [](const Learner& self, Model& model) {
            resume_like(model, self.trainer.model(model.classes));
          },
          "model"_a)
      .def_prop_ro(
          "advice",
          [](const Learner& self) { return advice(self.trainer.report(), self.trainer.options()); })
      .def("copy", [](const Learner& self) { return self; })
      .def(
          "set_options",
          [](Learner& self, const Options& options) { self.trainer.set_options(options); },
          "options"_a)
      .def_prop_rw(
          "threads", [](const Learner& self) { return self.trainer.options().threads; },
          [](Learner& self, unsigned threads) {
            Options options = self.trainer.options();
            options.threads = threads;
            self.trainer.set_options(std::move(options));
          })
      .def(
          "start_from",
          [](Learner& self, const Grid& weights, const Vector<double>& bias) {
            self.moderate_weights = false;
            self.trainer.start_from(rule_of(weights, bias));
          },
          "weights"_a, "bias"_a)
      .def("fit", &fit, "rows"_a, "labels"_a, "weights"_a.none(), "on_pass"_a.none(),
           "After a failure the trainer is of no use.")
      .def("learn", &learn, "rows"_a, "labels"_a, "weights"_a.none(),
           "One epoch, as a run of its own. A failure changes nothing.")
      .def("weights",
           [](const Learner& self) { return arrays_of(dense_rule(self.trainer.rule())); })
      .def(
          "has_weights",
          [](Learner& self, const Grid& weights, const Vector<double>& bias) {
            const auto rule = dense_rule(self.trainer.rule());
            self.note(rule);
            return std::ranges::equal(rule.weights, span_of(weights)) &&
                   std::ranges::equal(rule.bias, span_of(bias));
          },
          "weights"_a, "bias"_a)
      .def("save",
           [](const Learner& self) {
             const std::string state = self.trainer.save();
             return nb::bytes(state.data(), state.size());
           })
      .def_static(
          "load",
          [](const nb::bytes& state) {
            return Learner{Trainer::load({state.c_str(), state.size()})};
          },
          "state"_a);
  bind_mixing(module, learner);
}

}  // namespace rosenblatt::python
