// The input formats: for each, how it is recognised and how it is opened.
//
// `head` is the first bytes of a binary format, or the first lines of a text format. A DataError
// from any of these needs no file name.
#pragma once

#include <memory>
#include <string_view>

#include "read/input.hpp"

namespace rosenblatt {

[[nodiscard]] bool is_xlsx(const Input& input, std::string_view head);
[[nodiscard]] std::unique_ptr<RowSource> open_xlsx(std::unique_ptr<Input> input);

[[nodiscard]] bool is_npy(const Input& input, std::string_view head);
[[nodiscard]] std::unique_ptr<RowSource> open_npy(std::unique_ptr<Input> input);

[[nodiscard]] bool is_arff(const Input& input, std::string_view head);
[[nodiscard]] std::unique_ptr<RowSource> open_arff(std::unique_ptr<Input> input);

[[nodiscard]] bool is_text_lines(const Input& input, std::string_view head);
[[nodiscard]] std::unique_ptr<RowSource> open_text_lines(std::unique_ptr<Input> input);

[[nodiscard]] bool is_libsvm(const Input& input, std::string_view head);
[[nodiscard]] std::unique_ptr<RowSource> open_libsvm(std::unique_ptr<Input> input);
[[nodiscard]] FileSample sample_libsvm(std::string_view head, const ReadOptions& options);

/// Delimited text, which is whatever is none of the above. `description` is for the report.
[[nodiscard]] std::unique_ptr<RowSource> open_table(std::unique_ptr<Input> input,
                                                    const SnifferHints& hints,
                                                    std::string description = {});
/// `sniff`, with the separator and the lines to skip that the remembered dialect calls for.
[[nodiscard]] FileSample sample_table(std::string_view head, ReadOptions options,
                                      const SnifferHints& hints);

/// Throws DataError, with its name and a remedy, for a format that is known but is not read.
void refuse_other_formats(std::string_view head, const std::string& file);

}  // namespace rosenblatt
