// `plot`: a model's boundary and mistakes over data.
#include "rosenblatt/plot.hpp"

#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "library_flags.hpp"
#include "paths.hpp"
#include "rosenblatt/model_file.hpp"
#include "rosenblatt/output.hpp"

namespace rosenblatt::cli {
namespace {

struct PlotSettings {
  std::string model;
  std::string data;
  std::string output = "-";
  std::vector<std::string> columns;
  PlotOptions plot;
  ReadOptions reading;
};

void run(const PlotSettings& settings) {
  check_paths({settings.output}, {settings.model, settings.data}, settings.reading);
  check_picture_path(settings.output);
  Output output(settings.output);
  const Model model = load_model(settings.model);
  PlotOptions options = settings.plot;
  if (!settings.columns.empty()) options.features = find_features(model, settings.columns);

  Console console;
  ReadOptions reading = settings.reading;
  reading.threads = options.threads;
  const Dataset dataset =
      read_dataset_for_model(model, {settings.data}, reading, LabelUse::if_present, &console);
  console.clear();
  for (const std::string& remark : remarks(dataset.notes)) notice(remark);
  output.write(to_svg(model_figure(model, named_rows(dataset), options, &console)));
  output.commit();
}

}  // namespace

Command plot_command() {
  auto settings = std::make_shared<PlotSettings>();
  Command command{
      .name = "plot",
      .summary = "Draw a model's boundary and mistakes over data, as SVG",
      .description =
          "Draws the rows, the boundary or the regions, and the mistakes. More than two features "
          "are projected so that every row stays on its true side of the boundary, unless "
          "--columns picks two. The picture says which view it is.",
      .examples = {"rosenblatt plot model.json data.csv -o picture.svg",
                   "rosenblatt plot model.json data.csv --columns length,width -o picture.svg"},
      .run = [settings] { run(*settings); }};
  command.positional("MODEL", settings->model, "A model that 'rosenblatt train' saved");
  command.positional("DATA", settings->data, "A table or LIBSVM file, with or without labels");
  command.output(settings->output, "Write the SVG here, not to standard output");
  command.option("columns", settings->columns, "The two features to draw, by name or column number")
      .shown_as("A,B");
  command.option("title", settings->plot.title, "Title of the picture");
  command.threads(settings->plot.threads);
  add_model_reading_flags(command, settings->reading);
  return command;
}

}  // namespace rosenblatt::cli
