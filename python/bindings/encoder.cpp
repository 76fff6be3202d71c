// A schema apart from any weights: fitting one on a frame, and encoding frames by it.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "frame.hpp"
#include "pickling.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/recipe.hpp"
#include "rosenblatt/table.hpp"
#include "signals.hpp"

namespace rosenblatt::python {
namespace {

using namespace nb::literals;

struct Encoder {
  /// It has no rule. Its classes, if any, tell a column of labels among unnamed ones.
  Model model;

  Encoder(Schema schema, std::size_t features, std::vector<std::string> classes = {}) {
    model.classes = std::move(classes);
    model.schema = std::move(schema);
    model.features = features;
  }
  [[nodiscard]] const Schema& schema() const { return model.schema; }
};

using Fitted = std::tuple<Encoder, Matrix, Notes>;

Fitted fitted_of(Dataset data) {
  const std::size_t features = column_count(data.features.view());
  return {Encoder(std::move(data.schema), features), std::move(data.features),
          std::move(data.notes)};
}

Fitted fit_on_frame(const OwnedFrame& table, const ReadOptions& options) {
  return fitted_of(interruptibly(
      [&](Observer* observer) { return read_dataset(table.frame, options, observer); }));
}

template <Dataset (*read)(const Model&, const Frame&, const ReadOptions&, LabelUse, Observer*)>
Dataset read_by(const Encoder& self, const OwnedFrame& table, unsigned threads) {
  ReadOptions options;
  options.threads = threads;
  return interruptibly([&](Observer* observer) {
    return read(self.model, table.frame, options, LabelUse::ignore, observer);
  });
}

bool keeps_numbers(const Encoder& self) {
  return self.schema().missing.empty() &&
         std::ranges::all_of(self.schema().columns, [](const Column& column) {
           return column.kind == Column::Kind::number;
         });
}

std::vector<std::string> column_names(const Encoder& self) {
  std::vector<std::string> names(self.schema().columns.size());
  std::ranges::transform(self.schema().columns, names.begin(), &Column::name);
  return names;
}

/// The model file's text for a model with no weights.
std::string pickled(const Encoder& self) {
  Model model = self.model;
  if (model.classes.empty()) model.classes = {"0", "1"};
  SparseRule zeros(std::vector<double>(hyperplane_count(model.classes.size())));
  for (std::size_t j = 0; j < model.features; ++j) zeros.add_feature({});
  model.rule = std::move(zeros);
  return model_to_text(model);
}

void bind_reading(nb::module_& module) {
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def(nb::init<>())
      .def_rw("categorical", &ReadOptions::categorical)
      .def_rw("numeric", &ReadOptions::numeric)
      .def_rw("text", &ReadOptions::text)
      .def_rw("ignore", &ReadOptions::ignore)
      .def_rw("missing", &ReadOptions::missing)
      .def_rw("day_first", &ReadOptions::day_first, nb::arg().none())
      .def_rw("verbatim", &ReadOptions::verbatim)
      .def_rw("keep_blanks", &ReadOptions::keep_blanks)
      .def_rw("first_batch", &ReadOptions::first_batch)
      .def_rw("threads", &ReadOptions::threads);

  nb::class_<ColumnOptions>(module, "ColumnOptions")
      .def_rw("categorical", &ColumnOptions::categorical)
      .def_rw("numeric", &ColumnOptions::numeric)
      .def_rw("text", &ColumnOptions::text)
      .def_rw("ignore", &ColumnOptions::ignore)
      .def_ro("day_first", &ColumnOptions::day_first);

  module.def("rest_class_name", &rest_class_name, "positive"_a);
  nb::class_<Notes>(module, "Notes")
      .def_ro("identifiers", &Notes::identifiers)
      .def_ro("ambiguous_dates", &Notes::ambiguous_dates)
      .def_prop_ro("unseen",
                   [](const Notes& self) {
                     std::vector<std::pair<std::string, std::uint64_t>> counts;
                     counts.reserve(self.unseen_categories.size());
                     for (const auto& [column, cells] : self.unseen_categories) {
                       counts.emplace_back(column, cells);
                     }
                     return counts;
                   })
      .def("remarks", [](const Notes& self) { return remarks(self); });
}

}  // namespace

void bind_encoder(nb::module_& module, nb::class_<Model>& model) {
  bind_reading(module);
  nb::class_<Encoder> encoder(module, "Encoder");
  encoder.def_static("fit", &fit_on_frame, "frame"_a, "options"_a)
      .def_static(
          "of_numbers",
          [](const std::vector<std::string>& names) {
            return Encoder(Schema::of_numbers(names), names.size());
          },
          "names"_a)
      .def(
          "encode",
          [](const Encoder& self, const OwnedFrame& table, unsigned threads) {
            Dataset data = read_by<read_dataset_for_model>(self, table, threads);
            return std::pair(std::move(data.features), std::move(data.notes));
          },
          "frame"_a, "threads"_a)
      .def(
          "extend",
          [](const Encoder& self, const OwnedFrame& table, unsigned threads) {
            return fitted_of(read_by<read_dataset_extending>(self, table, threads));
          },
          "frame"_a, "threads"_a,
          "As `fit`, but the columns keep their features, and gain new ones.")
      .def(
          "encode_indices",
          [](const Encoder& self, const Matrix& rows) {
            return encode_indices(self.model, rows.view());
          },
          "rows"_a, nb::call_guard<WithoutGil>())
      .def(
          "with_groups",
          [](const Encoder& self, Options options) {
            options.feature_groups = feature_groups(self.schema());
            return options;
          },
          "options"_a, "The options, told which features stand for one category or one text.")
      .def_prop_ro("has_text",
                   [](const Encoder& self) {
                     return std::ranges::count(self.schema().columns, Column::Kind::text,
                                               &Column::kind) > 0;
                   })
      .def(
          "positions_in",
          [](const Encoder& self, const Encoder& extended) {
            return feature_positions(self.schema(), self.model.features, extended.schema(),
                                     extended.model.features);
          },
          "extended"_a)
      .def_prop_ro("keep_blanks", [](const Encoder& self) { return self.schema().keep_blanks; })
      .def("feature_names",
           [](const Encoder& self) { return feature_names(self.schema(), self.model.features); })
      .def_prop_ro("features", [](const Encoder& self) { return self.model.features; })
      .def_prop_ro("columns", &column_names)
      .def_prop_ro("keeps_numbers", &keeps_numbers)
      .def_prop_ro("has_columns",
                   [](const Encoder& self) { return !self.schema().columns.empty(); })
      .def_prop_ro("has_indices",
                   [](const Encoder& self) { return self.schema().first_index.has_value(); })
      .def_prop_ro("named", [](const Encoder& self) { return self.schema().named; })
      .def_prop_ro("layout", [](const Encoder& self) { return self.schema().layout; })
      .def_prop_ro("given", [](Encoder& self) -> ColumnOptions& { return self.model.schema.given; })
      .def_prop_ro("missing", [](const Encoder& self) { return self.schema().missing; })
      .def_prop_ro("verbatim", [](const Encoder& self) { return self.schema().verbatim; });
  pickle_with(encoder, &pickled, [](Encoder& self, std::string_view text) {
    Model zeros = model_from_text(text, "pickle");
    new (&self) Encoder(std::move(zeros.schema), zeros.features, std::move(zeros.classes));
  });

  model
      .def("encoder",
           [](const Model& self) { return Encoder(self.schema, self.features, self.classes); })
      .def_prop_ro("label", [](const Model& self) { return self.schema.label; })
      .def(
          "describe",
          [](Model& self, const Encoder& from, std::string label, std::string_view label_type) {
            self.schema = from.schema();
            self.schema.label = std::move(label);
            self.schema.label_type = from_name<LabelType>("label_type", label_type);
          },
          "encoder"_a, "label"_a, "label_type"_a);
}

}  // namespace rosenblatt::python
