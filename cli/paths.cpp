// Keeps a command's outputs from destroying its inputs, or any other file of data.
#include "paths.hpp"

#include <algorithm>

#include "rosenblatt/output.hpp"
#include "rosenblatt/text_table.hpp"

namespace rosenblatt::cli {

void check_paths(const Files& outputs, Files inputs, const ReadOptions& reading) {
  if (reading.labels) inputs.push_back(*reading.labels);
  if (std::ranges::count(inputs, "-") > 1) {
    throw OptionError("standard input (-) can serve for only one of the inputs");
  }
  check_outputs(outputs, inputs);
}

void check_result_path(const std::string& path, std::string_view kind,
                       const std::function<bool(std::string_view start)>& is_that_kind) {
  check_replaces(path, kind, [&](std::string_view start) {
    constexpr std::size_t short_line = 80;
    const std::string_view line = first_line(start);
    const auto is_plain = [](char c) { return c >= ' ' && c != '{' && c != ',' && c != ':'; };
    return (start.size() <= std::min(short_line, line.size() + 1) &&
            std::ranges::all_of(line, is_plain)) ||
           is_that_kind(start);
  });
}

void check_picture_path(const std::string& path) {
  for (const char* ending : {".png", ".pdf", ".jpg", ".jpeg", ".csv", ".tsv", ".svm", ".gz"}) {
    if (path.ends_with(ending)) {
      throw OptionError(path + ": a picture is SVG, so give it a name that ends in .svg");
    }
  }
  check_result_path(path, "an SVG picture", [](std::string_view start) {
    return start.starts_with('<') && start.find("<svg") != std::string_view::npos;
  });
}

void check_page_path(const std::string& path) {
  check_result_path(path, "an HTML page",
                    [](std::string_view start) { return start.starts_with("<!DOCTYPE html>"); });
}

std::string_view first_line(std::string_view text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string file_names(Files files) {
  std::ranges::replace(files, std::string("-"), std::string("standard input"));
  return listed(files, 3);
}

NamedRows named_rows(const Dataset& dataset) {
  const DataView& data = dataset.features.view();
  return {data, dataset.labels.ids, dataset.labels.classes,
          feature_names(dataset.schema, column_count(data)),
          [&dataset](std::size_t row) { return dataset.input_row(row) + 1; }};
}

}  // namespace rosenblatt::cli
