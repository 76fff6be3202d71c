#include "applying.hpp"

#include <algorithm>

#include "reading_flags.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/output.hpp"

namespace rosenblatt::cli {

void Applying::add_to(Command& command) {
  command.positional("MODEL", model, "A file that 'train' wrote");
  command.positional("DATA", data, "Tables or LIBSVM files, which act as one; - is standard input");
  command.json(json);
  command.option("threads", reading.threads, "Most threads to use; 0 means one for each core");
  add_model_reading_flags(command, reading);
}

Model Applying::load(const std::string& output) const {
  Files inputs = data;
  inputs.push_back(model);
  check_paths({output}, inputs);
  return load_model(model);
}

void check_paths(const Files& outputs, const Files& inputs) {
  if (std::ranges::count(inputs, "-") > 1) {
    throw OptionError("standard input (-) can serve for only one of the inputs");
  }
  check_outputs(outputs, inputs);
}

void check_picture_name(const std::string& path) {
  // Data files are here because `--plot *.csv`, as if it were a switch, would replace the first.
  for (const char* ending : {".png", ".pdf", ".jpg", ".jpeg", ".csv", ".tsv", ".svm", ".gz"}) {
    if (path.ends_with(ending)) {
      throw OptionError(path + ": a picture is SVG, so give it a name that ends in .svg");
    }
  }
}

}  // namespace rosenblatt::cli
