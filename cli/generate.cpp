// `generate`: seeded synthetic data.
#include "rosenblatt/generate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <algorithm>
#include <memory>
#include <optional>

#include "command.hpp"
#include "console.hpp"
#include "paths.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/output.hpp"

namespace rosenblatt::cli {
namespace {

struct GenerateSettings {
  std::string pattern;
  std::string output = "-";
  std::optional<SyntheticFormat> format;
  GenerateOptions options;
};

/// Whether the whole lines hold only plain numbers, with classes such as `generate` gives: not 0.
bool has_generated_rows(std::string_view rows, bool class_is_last) {
  for (std::size_t end = rows.find('\n'); end != rows.npos; end = rows.find('\n')) {
    const std::string_view row = rows.substr(0, end);
    rows.remove_prefix(end + 1);
    if (row.empty()) continue;
    const std::string_view label =
        class_is_last ? row.substr(row.rfind(',') + 1) : row.substr(0, row.find(' '));
    if (row.find_first_not_of(class_is_last ? "0123456789.e+-," : "0123456789.e+-: ") != row.npos ||
        label.empty() || label[0] == '0' || label[0] == '+' || label.find('.') != label.npos) {
      return false;
    }
  }
  return true;
}

/// Whether a file begins as `generate` writes one: every feature, by number, and a numeric class.
bool is_generated(std::string_view start) {
  const std::string_view line = first_line(start);
  std::string header;
  for (std::size_t j = 1; header.size() + 5 < line.size(); ++j) header += fmt::format("x{},", j);
  if (line == header + "label")
    return has_generated_rows(start.substr(std::min(start.size(), line.size() + 1)), true);
  std::size_t index = 0;
  for (std::size_t at = line.find(' '); at != std::string_view::npos; at = line.find(' ', at + 1)) {
    if (!line.substr(at).starts_with(fmt::format(" {}:", ++index))) return false;
  }
  return index > 0 && has_generated_rows(start, false);
}

void run(const GenerateSettings& settings) {
  GenerateOptions options = settings.options;
  options.pattern = from_name<Pattern>("the pattern", settings.pattern);
  const auto named = [&](std::string_view ending) { return settings.output.ends_with(ending); };
  if (named(".gz") || named(".zst")) {
    throw OptionError("generate writes plain text; pipe it through gzip or zstd to compress it");
  }
  const SyntheticFormat format = settings.format.value_or(
      named(".svm") || named(".libsvm") ? SyntheticFormat::libsvm : SyntheticFormat::csv);

  check_result_path(settings.output, "synthetic data", is_generated);
  Output output(settings.output);
  Console console;
  console.yield_to(settings.output);
  generate(options, format, [&](std::string_view text) { output.write(text); }, &console);
  console.clear();
  output.commit();
}

}  // namespace

Command generate_command() {
  auto settings = std::make_shared<GenerateSettings>();
  Command command{
      .name = "generate",
      .summary = "Write seeded synthetic data",
      .description =
          "Writes Gaussian blobs, rows that a hidden hyperplane separates, the four corners of "
          "XOR, or two concentric circles. The classes are -1 and 1, or 1 to K for more than two "
          "blobs. The same options give the same file.",
      .examples = {"rosenblatt generate blobs -o blobs.csv",
                   "rosenblatt generate blobs --center 0,0 --center 3,0 --center 0,3 --spread 0.6",
                   "rosenblatt generate separable --rows 1000 --features 50 --margin 0.2 -o d.svm",
                   "rosenblatt generate xor --rows 4 --spread 0"},
      .run = [settings] { run(*settings); }};
  GenerateOptions& options = settings->options;
  command.positional("PATTERN", settings->pattern, "What to draw").one_of(names(Pattern{}));
  command.output(settings->output, "Write here, not to standard output; .svm means LIBSVM");
  command.option("format", settings->format, "Format of the rows; csv by default");
  command.option("rows", options.rows, "Rows in all; 100 by default").with_letter('n');
  command.option("features", options.features, "Features of a row; 2 by default").with_letter('d');
  command.option("seed", options.seed, "Seed of the draws; 0 by default");
  // Declared as a list of numbers, but each use of the option is a list of its own.
  command
      .option("center", options.spreads,
              "blobs: a class's centre, once for each class; -1,-1 and 1,1 by default")
      .take = [&options](const std::string& text) {
    parse("--center", text, options.centers.emplace_back());
  };
  command.option("spread", options.spreads,
                 "Standard deviation, for all classes or for each; blobs have 0.4,0.5 by default");
  command.option("margin", options.margin,
                 "separable: least distance from the hidden hyperplane; 0.1 by default");
  command.option("noise", options.noise, "Share of the labels to flip; none by default");
  command.option("decimals", options.decimals, "Decimals of each value; 6 by default");
  command.threads(options.threads);
  return command;
}

}  // namespace rosenblatt::cli
