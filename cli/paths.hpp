// Checks on the files that a command is given, and their names and row numbers in its messages.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

/// Throws OptionError if standard input is named twice, or an output would overwrite an input,
/// which `reading` may name too.
void check_paths(const Files& outputs, Files inputs, const ReadOptions& reading = {});

/// `check_replaces` for a result that can be made again. It may also replace one short line of
/// text, such as a placeholder, since that holds no table.
void check_result_path(const std::string& path, std::string_view kind,
                       const std::function<bool(std::string_view start)>& is_that_kind);
/// Also throws for a name that promises another format than SVG.
void check_picture_path(const std::string& path);
void check_page_path(const std::string& path);

/// Without its line end.
[[nodiscard]] std::string_view first_line(std::string_view text);
/// Such as `a.csv, standard input`.
[[nodiscard]] std::string file_names(Files files);

/// Numbers the rows as they stand in the file, from 1. The dataset must outlive the result.
[[nodiscard]] NamedRows named_rows(const Dataset& dataset);

/// Runs `work`, and adds the name of the data to a DataError that says nothing of where it arose.
template <class Work>
auto naming_the_file(const Files& data, Work work) {
  try {
    return work();
  } catch (const DataError& error) {
    if (!error.place().file.empty() || data.size() != 1) throw;
    throw DataError(error.cause(), {file_names(data), error.place().line, error.place().column});
  }
}

}  // namespace rosenblatt::cli
