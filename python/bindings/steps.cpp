// The steps of a trace. They are made here because there may be millions, and a class written in
// Python takes longer to make one than the trainer takes for the update.

#include "steps.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>

#include "arrays.hpp"
#include "pickling.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

struct Step {
  StepNumbers numbers;
  nb::object weights;
  nb::object alpha;
};

constexpr const char* step_doc =
    R"(The state just after an update. ``step["row"]`` is ``step.row``, as in the command's JSON.

Attributes
----------
update, step : int
    Updates and steps so far.
row : int
    The misclassified row, counted from 0.
weights, bias
    w and b.
alpha : ndarray or None
    In the dual form, one value for each row.
mistakes, loss
    How many rows have y(w·x + b) ≤ 0, and the sum of -y(w·x + b) over them.
alignment, least_alignment, square_norm, most_square_norm : float or None
    With ``bound``, the two sides of ŵ·ŵ_opt ≥ kηγ and of ‖ŵ‖² ≤ kη²R².)";

constexpr std::array step_keys{
    "update", "step",     "row",       "weights",         "bias",        "alpha",
    "loss",   "mistakes", "alignment", "least_alignment", "square_norm", "most_square_norm"};

/// Fills a row of each array for every step from `first` on, and returns those steps.
nb::typed<nb::list, Step> steps_of(const StepHistory& history, std::size_t first,
                                   nb::handle weights, nb::handle alpha) {
  const std::size_t count = nb::len(weights);
  const auto fill = [&](const VectorHistory& from, nb::handle array) {
    const auto out = nb::cast<Out<double>>(array, false);
    if (first + count > history.numbers.size() || out.size() != count * from.last.size()) {
      throw nb::index_error("the trace has no such steps");
    }
    from.copy_states(first, span_of(out));
  };
  fill(history.weights, weights);
  fill(history.alpha, alpha);
  nb::typed<nb::list, Step> steps;
  for (std::size_t at = 0; at < count; ++at) {
    steps.append(Step{history.numbers[first + at], weights[at],
                      history.alpha.last.empty() ? nb::none() : nb::object(alpha[at])});
  }
  return steps;
}

void bind_step(nb::module_& module) {
  nb::class_<Step> step(module, "Step", step_doc);
  const auto number = [](auto member) {
    return [member](const Step& self) { return self.numbers.*member; };
  };
  const auto of_proof = [](double ProofStep::* member) {
    return [member](const Step& self) {
      const auto& proof = self.numbers.proof;
      return proof ? std::optional(*proof.*member) : std::nullopt;
    };
  };
  step.def_prop_ro("update", number(&StepNumbers::update))
      .def_prop_ro("step", number(&StepNumbers::step))
      .def_prop_ro("row", number(&StepNumbers::row))
      .def_prop_ro("weights", [](const Step& self) { return nb::borrow<nb::any>(self.weights); })
      .def_prop_ro("bias", number(&StepNumbers::bias))
      .def_prop_ro("alpha", [](const Step& self) { return nb::borrow<nb::any>(self.alpha); })
      .def_prop_ro("loss", number(&StepNumbers::loss))
      .def_prop_ro("mistakes", number(&StepNumbers::mistakes))
      .def_prop_ro("alignment", of_proof(&ProofStep::alignment))
      .def_prop_ro("least_alignment", of_proof(&ProofStep::least_alignment))
      .def_prop_ro("square_norm", of_proof(&ProofStep::square_norm))
      .def_prop_ro("most_square_norm", of_proof(&ProofStep::most_square_norm))
      .def("keys", [](const Step&) { return step_keys; })
      .def("__getitem__",
           [](nb::handle self, std::string_view key) {
             const auto* found = std::ranges::find(step_keys, key);
             if (found == step_keys.end()) throw nb::key_error(std::string(key).c_str());
             return nb::borrow<nb::any>(nb::getattr(self, *found));
           })
      .def("__repr__", [](nb::handle self) {
        nb::list members;
        for (const char* key : step_keys) {
          const nb::object value = nb::getattr(self, key);
          if (!value.is_none()) members.append(nb::str("{}={!r}").format(key, value));
        }
        return nb::str("Step({})").format(nb::str(", ").attr("join")(members));
      });
  pickle_with(
      step,
      [](const Step& self) {
        return nb::make_tuple(to_bytes(std::vector{self.numbers}), self.weights, self.alpha);
      },
      [](Step& self, const nb::tuple& state) {
        new (&self) Step{from_bytes<StepNumbers>(state[0]).at(0), state[1], state[2]};
      });
}

nb::tuple pickled(const VectorHistory& history) {
  return nb::make_tuple(to_bytes(history.last), to_bytes(history.positions),
                        to_bytes(history.values), to_bytes(history.ends));
}

VectorHistory unpickled(nb::handle state) {
  return {from_bytes<double>(state[0]), from_bytes<std::uint32_t>(state[1]),
          from_bytes<double>(state[2]), from_bytes<std::size_t>(state[3])};
}

}  // namespace

void VectorHistory::append(std::span<const double> state) {
  if (ends.empty()) {
    // Unused room is never touched, while each doubling would copy into fresh pages.
    const std::size_t room = std::min<std::size_t>(1024 * state.size(), 1U << 20U);
    positions.reserve(room);
    values.reserve(room);
  }
  last.resize(state.size());
  std::size_t changes = 0;
  for (std::size_t j = 0; j < state.size(); ++j) changes += state[j] != last[j] ? 1 : 0;
  std::size_t at = values.size();
  positions.resize(at + changes);
  values.resize(at + changes);
  for (std::uint32_t j = 0; at < values.size(); ++j) {
    if (state[j] == last[j]) continue;
    positions[at] = j;
    values[at++] = last[j] = state[j];
  }
  ends.push_back(values.size());
}

void VectorHistory::copy_states(std::size_t first, std::span<double> out) const {
  std::vector<double> state(last.size());
  for (std::size_t number = first, at = 0; !out.empty(); ++number) {
    for (; at < ends[number]; ++at) state[positions[at]] = values[at];
    std::ranges::copy(state, out.begin());
    out = out.subspan(state.size());
  }
}

void StepHistory::append(const TraceStep& step) {
  numbers.push_back(
      {step.update, step.step, step.row, step.mistakes, step.bias, step.loss, step.proof});
  weights.append(step.weights);
  if (!step.alpha.empty()) alpha.append(step.alpha);
}

void bind_steps(nb::module_& module) {
  bind_step(module);
  nb::class_<StepHistory> history(module, "StepHistory");
  history.def("__len__", [](const StepHistory& self) { return self.numbers.size(); })
      .def_prop_ro("widths",
                   [](const StepHistory& self) {
                     return std::tuple(self.weights.last.size(), self.alpha.last.size());
                   })
      .def("steps", &steps_of, "first"_a, "weights"_a, "alpha"_a);
  pickle_with(
      history,
      [](const StepHistory& self) {
        return nb::make_tuple(to_bytes(self.numbers), pickled(self.weights), pickled(self.alpha));
      },
      [](StepHistory& self, const nb::tuple& state) {
        new (&self) StepHistory{from_bytes<StepNumbers>(state[0]), unpickled(state[1]),
                                unpickled(state[2])};
      });
}

}  // namespace rosenblatt::python
