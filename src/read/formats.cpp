// Chooses the RowSource for a file by its content, never by its name.

#include "read/formats.hpp"

#include <array>
#include <utility>

#include "read/label_file.hpp"
#include "read/pipe_sample.hpp"

namespace rosenblatt {
namespace {

struct FileFormat {
  bool (*recognises)(const Input&, std::string_view head);
  std::unique_ptr<RowSource> (*open)(std::unique_ptr<Input>);
};

// The first that recognises a file opens it.
constexpr std::array binary_formats{
    FileFormat{is_npy, open_npy},
    FileFormat{is_xlsx, open_xlsx},
};
constexpr std::array text_formats{
    FileFormat{is_arff, open_arff},
    FileFormat{is_text_lines, open_text_lines},
    FileFormat{is_libsvm, open_libsvm},
};

std::unique_ptr<RowSource> open_file(const std::string& path, const ReadOptions& options,
                                     const SnifferHints& hints, Observer* observer) {
  auto input = std::make_unique<Input>(path, options, hints, observer);
  const std::string name = input->name();
  return in_file(name, [&] {
    refuse_other_formats(input->bytes().head(), name);
    for (const FileFormat& format : binary_formats) {
      if (format.recognises(*input, input->bytes().head())) return format.open(std::move(input));
    }
    input->decode(PipeStart(*input));
    for (const FileFormat& format : text_formats) {
      if (format.recognises(*input, input->text().head())) return format.open(std::move(input));
    }
    return open_table(std::move(input), hints);
  });
}

}  // namespace

std::unique_ptr<RowSource> open_source(const std::string& path, const ReadOptions& options,
                                       const SnifferHints& hints, Observer* observer) {
  std::unique_ptr<RowSource> rows = open_file(path, options, hints, observer);
  if (!options.labels) return rows;
  return with_label_file(std::move(rows), *options.labels, options, observer);
}

}  // namespace rosenblatt
