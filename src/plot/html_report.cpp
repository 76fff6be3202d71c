// Writes the report page: the answer in words, then the tables and figures that bear it out.
#include "rosenblatt/html_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plot/svg.hpp"
#include "rosenblatt/error.hpp"
#include "rosenblatt/plot.hpp"
#include "rosenblatt/text.hpp"
#include "text/markup.hpp"

namespace rosenblatt {
namespace {

constexpr std::string_view report_css =
#include "report.css.inc"
    ;

constexpr std::size_t most_listed = 12;
constexpr std::size_t most_effects = 7;

// Whatever is called `html` below is markup, and users' text enters it only through these two.

/// Isolated, so that a name written from right to left does not reorder its neighbours.
std::string name_html(std::string_view name) {
  return "<bdi>" + xml_text(shorten(terminal_safe(name), 60)) + "</bdi>";
}

std::string prose_html(std::string_view text) {
  return xml_text(terminal_safe(spell_options(text)));
}

/// To a tenth, but only exactly none or all come out as 0% or 100%.
std::string tenths(double share) {
  if (share == 0 || share == 1) return fmt::format("{}%", 100 * share);
  return share < 0.001 || share > 0.999 ? percent(share) : fmt::format("{:.1f}%", 100 * share);
}

/// A table whose first columns hold names, and the others numbers.
class HtmlTable {
 public:
  HtmlTable(std::size_t names, std::initializer_list<std::string_view> header) : names_(names) {
    add_cells("th", header, "");
  }

  void add(std::initializer_list<std::string_view> cells, bool current = false) {
    add_cells("td", cells, current ? R"( aria-current="true")" : "");
  }
  [[nodiscard]] std::string html() const {
    return R"(<div class="scroll"><table>)" + rows_ + "</table></div>";
  }

 private:
  void add_cells(std::string_view tag, std::span<const std::string_view> cells,
                 std::string_view attributes) {
    rows_ += fmt::format("<tr{}>", attributes);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      rows_ +=
          fmt::format("<{0}{1}>{2}</{0}>", tag, at < names_ ? R"( class="name")" : "", cells[at]);
    }
    rows_ += "</tr>\n";
  }

  std::size_t names_;
  std::string rows_;
};

std::string card(std::string_view id, std::string_view title, std::string_view note,
                 std::string_view html) {
  return fmt::format(R"(<div class="card" id="{}"><h3>{}</h3><p class="soft">{}</p>{}</div>)", id,
                     title, note, html);
}

std::string section(std::string_view title, std::string_view introduction, std::string_view cards,
                    std::string_view id) {
  return fmt::format(
      "<section><h2>{}</h2><p>{}</p>\n<div class=\"cards\" id=\"{}\">{}</div></section>\n", title,
      introduction, id, cards);
}

class ReportPage {
 public:
  ReportPage(const Model& model, const Metrics& metrics, const ReportContext& context)
      : model_(model),
        metrics_(metrics),
        confusion_(metrics.confusion),
        context_(context),
        classes_(context.classes.empty() ? std::span(model.classes) : context.classes),
        two_classes_(model.classes.size() == 2),
        rare_(confusion_.minority() == 0 ? 0 : 1),
        auc_(metrics.auc()),
        importances_(importances(model)) {}

  [[nodiscard]] std::string html() const {
    const std::string& label = model_.schema.label;
    const std::string title =
        label.empty() ? "Model report" : "Predicting “" + shorten(terminal_safe(label), 60) + "”";
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<header><h1>{0}</h1><p class="soft">Tested on {2}{3}.</p></header>
<main>
{4}{5}{6}{7}{8}{9}</main>
{10}</body>
</html>
)",
                       xml_text(title), report_css, counted(confusion_.rows(), "row"),
                       context_.tested_on.empty() ? "" : " " + prose_html(context_.tested_on),
                       answer(), headline_figures(), mistakes(), curves(), probabilities(),
                       reasons(), footer());
  }

 private:
  [[nodiscard]] std::string named(ClassId id) const { return "“" + name_html(classes_[id]) + "”"; }

  [[nodiscard]] std::string on_the_rare_class() const {
    const std::uint64_t found = confusion_.count(rare_, rare_);
    if (confusion_.rows(rare_) == 0) return "No test row is " + named(rare_) + ".";
    std::string html = fmt::format("It finds <b>{}</b> of the {} rows ({} of {}).",
                                   tenths(confusion_.recall(rare_)), named(rare_), grouped(found),
                                   grouped(confusion_.rows(rare_)));
    if (confusion_.predictions(rare_) == 0) return html;
    return html + fmt::format(" When it says {}, it is right <b>{}</b> of the time.", named(rare_),
                              tenths(confusion_.precision(rare_)));
  }

  [[nodiscard]] std::string on_the_hardest_class() const {
    const ClassId hardest = by_recall().front();
    if (confusion_.recall(hardest) == 1) return "It finds every row of every class.";
    return fmt::format(
        "Of {} classes, the hardest is {}: it finds <b>{}</b> of those rows ({} of {}).",
        grouped(classes_.size()), named(hardest), tenths(confusion_.recall(hardest)),
        grouped(confusion_.count(hardest, hardest)), grouped(confusion_.rows(hardest)));
  }

  [[nodiscard]] std::string on_the_columns() const {
    std::vector<std::string> names;
    for (const Importance& column : importances_) {
      if (names.size() == 3 || column.importance <= importances_[0].importance / 4) break;
      names.push_back("<b>" + name_html(column.column) + "</b>");
    }
    if (names.empty() || importances_.size() == 1) return "";
    const std::string last = names.back();
    names.pop_back();
    return fmt::format("<p>What matters most to it is {}{}{}.</p>", fmt::join(names, ", "),
                       names.empty() ? "" : " and ", last);
  }

  [[nodiscard]] std::string answer() const {
    std::string warning;
    if (const auto only = confusion_.only_prediction()) {
      warning = fmt::format("<p><b>This model answers {} for every row.</b>{}</p>", named(*only),
                            two_classes_ && metrics_.has_probabilities()
                                ? " Another threshold may help: see the table below."
                                : "");
    } else if (confusion_.accuracy() <= confusion_.baseline() && auc_ && *auc_ < 0.6) {
      warning = "<p><b>This model does little or no better than a guess.</b></p>";
    }
    return fmt::format(
        R"(<div class="card{}" id="answer">{}<p>The model is right on <b>{}</b> of these rows. )"
        "Always answering {} would be right on {}.</p><p>{}</p>{}</div>\n",
        warning.empty() ? "" : " poor", warning, tenths(confusion_.accuracy()),
        named(confusion_.majority()), tenths(confusion_.baseline()),
        two_classes_ ? on_the_rare_class() : on_the_hardest_class(), on_the_columns());
  }

  [[nodiscard]] std::string headline_figures() const {
    std::string html = R"(<div class="cards" id="figures">)";
    const auto add = [&](std::string_view name, const std::string& value, std::string_view gloss) {
      html += fmt::format(R"(<div class="card"><h3>{}</h3><b>{}</b><p class="soft">{}</p></div>)",
                          name, value, gloss);
    };
    add("Accuracy", tenths(confusion_.accuracy()), "The share of rows that it gets right.");
    add("Balanced accuracy", tenths(confusion_.balanced_accuracy()),
        "The same, with every class counting alike.");
    if (auc_) {
      add("AUC", fmt::format("{:.3f}", *auc_),
          "How well it ranks rows: 0.5 is chance, 1 is perfect.");
    }
    if (const auto loss = metrics_.log_loss()) {
      double guess = 0;
      for (const ClassId id : by_recall()) {
        const double share =
            static_cast<double>(confusion_.rows(id)) / static_cast<double>(confusion_.rows());
        guess -= share * std::log(share);
      }
      add("Log loss", fmt::format("{:.3f}", *loss),
          fmt::format("The error of its probabilities: 0 is perfect, and a guess has {:.3f}.",
                      guess));
    }
    return html + "</div>\n";
  }

  /// The classes that have rows, hardest first.
  [[nodiscard]] std::vector<ClassId> by_recall() const {
    std::vector<ClassId> ids(classes_.size());
    std::iota(ids.begin(), ids.end(), 0);
    std::erase_if(ids, [&](ClassId id) { return confusion_.rows(id) == 0; });
    std::ranges::stable_sort(ids, {}, [&](ClassId id) { return confusion_.recall(id); });
    return ids;
  }

  [[nodiscard]] std::string class_table(std::span<const ClassId> ids) const {
    HtmlTable table(1, {"class", "rows", "recall", "precision", "F1"});
    for (const ClassId id : ids) {
      table.add({name_html(classes_[id]), grouped(confusion_.rows(id)),
                 confusion_.rows(id) > 0 ? tenths(confusion_.recall(id)) : "–",
                 confusion_.predictions(id) > 0 ? tenths(confusion_.precision(id)) : "–",
                 fmt::format("{:.3f}", confusion_.f1(id))});
    }
    return table.html();
  }

  [[nodiscard]] std::string commonest_mistakes() const {
    std::vector<Confusion::Cell> cells = confusion_.mistakes();
    if (cells.empty()) return "";
    cells.resize(std::min<std::size_t>(cells.size(), 8));
    HtmlTable table(2, {"true class", "taken for", "rows"});
    for (const auto& [actual, predicted, rows] : cells) {
      table.add({name_html(classes_[actual]), name_html(classes_[predicted]), grouped(rows)});
    }
    return card("commonest", "The commonest mistakes", "", table.html());
  }

  [[nodiscard]] std::string mistakes() const {
    constexpr std::string_view terms =
        "Recall is the share of a class’s rows that the model finds. Precision is how often it is "
        "right when it names that class. F1 is their harmonic mean.";
    std::vector<ClassId> all(classes_.size());
    std::iota(all.begin(), all.end(), 0);
    std::string cards = html_figure(confusion_figure(metrics_, classes_));
    if (all.size() <= most_listed) {
      cards += card("classes", "Each class", terms, class_table(all));
    } else {
      std::vector<ClassId> hardest = by_recall();
      hardest.resize(std::min(hardest.size(), most_listed));
      cards += commonest_mistakes();
      cards += card("hardest", "The hardest classes", terms, class_table(hardest));
      cards += fmt::format(R"(<details class="card"><summary>All {} classes</summary>{}</details>)",
                           grouped(all.size()), class_table(all));
    }
    return section("What it gets right and wrong",
                   fmt::format("It makes {} in {}.",
                               counted(confusion_.rows() - confusion_.correct(), "mistake"),
                               counted(confusion_.rows(), "row")),
                   cards, "mistakes");
  }

  [[nodiscard]] std::string curves() const {
    if (!auc_) return "";
    return section(
        "Finding more, or being surer",
        fmt::format("The model can flag more rows as {}, and so find more of them at the "
                    "price of false alarms. Each curve follows that trade through every "
                    "threshold. The further from chance, the better.",
                    two_classes_ ? named(rare_) : "a class"),
        html_figure(roc_figure(metrics_, classes_)) +
            html_figure(precision_recall_figure(metrics_, classes_)),
        "curves");
  }

  [[nodiscard]] std::string threshold_table() const {
    const double in_use = model_.threshold.value_or(0.5);
    std::vector<double> thresholds{in_use};
    for (const OperatingPoint& point : metrics_.other_thresholds(1)) {
      if (point.threshold != in_use) thresholds.push_back(point.threshold);
    }
    std::ranges::sort(thresholds);
    HtmlTable table(0, {"threshold", "found", "missed", "false alarms", "recall", "precision"});
    for (OperatingPoint point : metrics_.at_thresholds(1, thresholds)) {
      if (rare_ == 0) {
        std::swap(point.true_positives, point.true_negatives);
        std::swap(point.false_positives, point.false_negatives);
      }
      const bool any = point.true_positives + point.false_positives > 0;
      table.add({short_number(point.threshold), grouped(point.true_positives),
                 grouped(point.false_negatives), grouped(point.false_positives),
                 tenths(point.recall()), any ? tenths(point.precision()) : "–"},
                point.threshold == in_use);
    }
    return card("thresholds", "Other thresholds",
                fmt::format("The model answers {} from this probability up. The counts are for {}, "
                            "and the marked threshold is the one in use.",
                            named(1), named(rare_)),
                table.html());
  }

  [[nodiscard]] std::string probabilities() const {
    if (!metrics_.log_loss()) return "";
    return section("Its probabilities",
                   "Of the rows that are given 80%, about 80% should come true. Points on the "
                   "diagonal mean that the probabilities can be taken at face value.",
                   html_figure(calibration_figure(metrics_, classes_)) +
                       (two_classes_ && auc_ ? threshold_table() : ""),
                   "probabilities");
  }

  [[nodiscard]] std::string reasons() const {
    if (importances_.empty()) return "";
    std::vector<std::size_t> columns;
    for (const Importance& column : importances_) {
      if (columns.size() < most_effects && column.importance > 0) columns.push_back(column.index);
    }
    std::string cards = html_figure(importance_figure(model_));
    try {
      for (Figure& figure : effect_figures(model_, columns)) {
        figure.width = 210;
        figure.height = 180;
        cards += html_figure(std::move(figure));
      }
    } catch (const DataError& error) {
      cards += card("effects", "No effects are drawn", prose_html(error.cause()), "");
    }
    return section(
        "What it goes by",
        fmt::format("A row’s score is a sum, with a part from each column. Where a "
                    "column’s part is above 0, it makes {} likelier than for the average "
                    "row. This describes the model; it does not show what causes what.",
                    two_classes_ ? named(1) : "that class"),
        cards, "columns");
  }

  [[nodiscard]] std::string footer() const {
    std::string html =
        fmt::format("<footer><p>Made by Rosenblatt {}. Algorithm: {}.{}</p>", ROSENBLATT_VERSION,
                    name_of(model_.options.algorithm),
                    metrics_.exact() ? ""
                                     : " With this many rows, AUC, the curves and the other "
                                       "thresholds come from a fine histogram.");
    if (!context_.remarks.empty()) html += R"(<ul class="notes">)";
    for (const std::string& remark : context_.remarks)
      html += "<li>" + prose_html(remark) + "</li>";
    return html + (context_.remarks.empty() ? "" : "</ul>") + "</footer>\n";
  }

  const Model& model_;
  const Metrics& metrics_;
  const Confusion& confusion_;
  const ReportContext& context_;
  std::span<const std::string> classes_;
  bool two_classes_;
  /// Of two classes, the rarer.
  ClassId rare_;
  std::optional<double> auc_;
  std::vector<Importance> importances_;
};

}  // namespace

std::string html_report(const Model& model, const Metrics& metrics, const ReportContext& context) {
  if (metrics.confusion.rows() == 0) throw DataError("there are no test rows to report on");
  return ReportPage(model, metrics, context).html();
}

}  // namespace rosenblatt
