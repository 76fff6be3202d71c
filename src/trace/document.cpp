// Lays out paragraphs and tables as text, Markdown, LaTeX or HTML.
#include "trace/document.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "rosenblatt/text.hpp"
#include "rosenblatt/text_table.hpp"
#include "text/markup.hpp"

namespace rosenblatt {
namespace {

/// Puts an empty line between paragraphs and tables.
class BlockDocument : public Document {
 public:
  explicit BlockDocument(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

 protected:
  void start_block(const std::string& text) {
    write(std::exchange(first_, false) ? text : "\n" + text);
  }
  void write(std::string_view text) const { write_(text); }

 private:
  std::function<void(std::string_view)> write_;
  bool first_ = true;
};

template <class Escape>
std::string joined(const Cells& cells, std::string_view between, Escape escape) {
  std::string text;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) text += between;
    text += escape(cell);
  }
  return text;
}

class TextDocument final : public BlockDocument {
 public:
  using BlockDocument::BlockDocument;

  void paragraph(std::string_view text) override {
    // Each sentence gets a line, so that little needs wrapping.
    std::string lines = terminal_safe(text);
    for (auto at = lines.find(". "); at != std::string::npos; at = lines.find(". ", at)) {
      if (lines[at + 2] >= 'A' && lines[at + 2] <= 'Z') lines[at + 1] = '\n';
      ++at;
    }
    start_block(lines + "\n");
  }
  void begin_table(Cells header, std::string alignment) override {
    start_block("");
    table_ = TextTable(std::move(alignment));
    table_.add(std::move(header));
  }
  void row(Cells cells) override {
    // Columns are as wide as the rows so far need, so a short table waits until it is whole.
    constexpr std::size_t rows_per_piece = 1000;
    table_.add(std::move(cells));
    if (++rows_ % rows_per_piece == 0) write(table_.take_text());
  }
  void end_table() override { write(table_.take_text()); }

 private:
  TextTable table_;
  std::size_t rows_ = 0;
};

class MarkdownDocument final : public BlockDocument {
 public:
  using BlockDocument::BlockDocument;

  void paragraph(std::string_view text) override { start_block(markdown_text(text) + "\n"); }
  void begin_table(Cells header, std::string alignment) override {
    start_block("");
    row(std::move(header));
    for (const char side : alignment) write(side == 'r' ? "|---:" : "|:---");
    write("|\n");
  }
  void row(Cells cells) override { write("| " + joined(cells, " | ", markdown_text) + " |\n"); }
  void end_table() override {}
};

/// LaTeX would let a table run off the paper, so long ones are cut into pieces and wide ones
/// shrunk.
class LatexDocument final : public BlockDocument {
 public:
  using BlockDocument::BlockDocument;

  void paragraph(std::string_view text) override { start_block(latex_text(text) + "\n"); }
  void begin_table(Cells header, std::string alignment) override {
    rows_ = {std::move(header)};
    alignment_ = std::move(alignment);
  }
  void row(Cells cells) override {
    constexpr std::size_t rows_per_piece = 40;
    if (rows_.size() > rows_per_piece) end_table();
    rows_.push_back(std::move(cells));
  }
  void end_table() override {
    std::string table = "\\begin{tabular}{" + alignment_ + "}\n\\hline\n";
    for (const Cells& cells : rows_) {
      table += joined(cells, " & ", cell_text) + " \\\\\n";
      if (&cells == rows_.data()) table += "\\hline\n";
    }
    table += "\\hline\n\\end{tabular}";
    if (is_wide()) {
      table =
          "\\providecommand{\\resizebox}[3]{#3}% With graphicx, the table shrinks to fit.\n"
          "\\resizebox{\\linewidth}{!}{%\n" +
          table + "}";
    }
    start_block("\\begin{center}\n" + table + "\n\\end{center}\n");
    rows_.resize(1);
  }

 private:
  /// Numbers and vectors are set as mathematics.
  static std::string cell_text(const std::string& cell) {
    const bool numbers = !cell.empty() && cell.find_first_not_of("0123456789.,()+- ") == cell.npos;
    // After a space, a leading hyphen becomes a minus sign.
    return numbers ? "$" + cell + "$" : latex_text(" " + cell).substr(1);
  }

  [[nodiscard]] bool is_wide() const {
    constexpr std::size_t characters_per_line = 85;
    std::size_t total = 0;
    for (std::size_t column = 0; column < alignment_.size(); ++column) {
      std::size_t widest = 0;
      for (const Cells& cells : rows_) widest = std::max(widest, display_width(cells[column]));
      total += widest + 3;
    }
    return total > characters_per_line;
  }

  /// The header, and the rows of the present piece.
  std::vector<Cells> rows_;
  std::string alignment_;
};

class HtmlDocument final : public BlockDocument {
 public:
  using BlockDocument::BlockDocument;

  void paragraph(std::string_view text) override { write("<p>" + xml_text(text) + "</p>\n"); }
  void begin_table(Cells header, std::string /*alignment*/) override {
    write("<table>\n<thead><tr><th>" + joined(header, "</th><th>", xml_text) +
          "</th></tr></thead>\n<tbody>\n");
  }
  void row(Cells cells) override {
    write("<tr><td>" + joined(cells, "</td><td>", xml_text) + "</td></tr>\n");
  }
  void end_table() override { write("</tbody>\n</table>\n"); }
};

}  // namespace

std::span<const std::string_view> names(TraceFormat /*type*/) {
  static constexpr std::array<std::string_view, 6> all{"text",  "csv",  "markdown",
                                                       "latex", "html", "json"};
  return all;
}

std::unique_ptr<Document> make_document(const TraceOutput& output) {
  switch (output.format) {
    case TraceFormat::markdown:
      return std::make_unique<MarkdownDocument>(output.write);
    case TraceFormat::latex:
      return std::make_unique<LatexDocument>(output.write);
    case TraceFormat::html:
      return std::make_unique<HtmlDocument>(output.write);
    default:
      return std::make_unique<TextDocument>(output.write);
  }
}

}  // namespace rosenblatt
