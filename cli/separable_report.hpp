// What `separable` prints. Rows are numbered as they stand in the file, from 1.
#pragma once

#include <string>
#include <vector>

#include "rosenblatt/output.hpp"
#include "rosenblatt/separability.hpp"
#include "rosenblatt/table.hpp"

namespace rosenblatt::cli {

[[nodiscard]] std::string verdict_text(const Dataset& data, const Separability& result);
[[nodiscard]] std::string verdict_text(const Dataset& data, const ClassSeparability& result);

void write_verdict_json(const Dataset& data, const Separability& result, Output& output);
void write_verdict_json(const Dataset& data, const ClassSeparability& result, Output& output);

/// A sentence for each way in which the judged rows are not simply the file's numbers.
[[nodiscard]] std::vector<std::string> caveats(const Notes& notes);

}  // namespace rosenblatt::cli
