// The characters that each markup language needs escaped.
#include "text/markup.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "rosenblatt/text.hpp"

namespace rosenblatt {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

std::string replaced(std::string_view text, std::initializer_list<Replacement> replacements) {
  const std::string clean = terminal_safe(text);
  std::string out;
  for (std::string_view rest = clean; !rest.empty();) {
    const auto* match = std::ranges::find_if(replacements, [&](const Replacement& pair) {
      return rest.front() == pair.first.front() && rest.starts_with(pair.first);
    });
    const bool found = match != replacements.end();
    out += found ? match->second : rest.substr(0, 1);
    rest.remove_prefix(found ? match->first.size() : 1);
  }
  return out;
}

}  // namespace

std::string xml_text(std::string_view text) {
  // XML has no way to write the last two characters.
  return replaced(text, {{"&", "&amp;"},
                         {"<", "&lt;"},
                         {">", "&gt;"},
                         {"\"", "&quot;"},
                         {"\uFFFE", "\uFFFD"},
                         {"\uFFFF", "\uFFFD"}});
}

std::string markdown_text(std::string_view text) {
  return replaced(text, {{"&", "&amp;"},
                         {"<", "&lt;"},
                         {">", "&gt;"},
                         {"\\", "\\\\"},
                         {"|", "\\|"},
                         {"*", "\\*"},
                         {"_", "\\_"},
                         {"`", "\\`"},
                         {"[", "\\["},
                         {"]", "\\]"},
                         {"~", "\\~"},
                         {"$", "\\$"}});
}

std::string latex_text(std::string_view text) {
  std::string out = replaced(text, {{"\\", "\\textbackslash{}"},
                                    {"{", "\\{"},
                                    {"}", "\\}"},
                                    {"$", "\\$"},
                                    {"&", "\\&"},
                                    {"#", "\\#"},
                                    {"%", "\\%"},
                                    {"_", "\\_"},
                                    {"^", "\\textasciicircum{}"},
                                    {"~", "\\textasciitilde{}"},
                                    {"<", "\\textless{}"},
                                    {">", "\\textgreater{}"},
                                    {"|", "\\textbar{}"},
                                    {"[", "{[}"},
                                    {"]", "{]}"},
                                    {" -", " $-$"},
                                    {"(-", "($-$"},
                                    {"--", "-{}-{}"},
                                    {"α", "$\\alpha$"},
                                    {"γ", "$\\gamma$"},
                                    {"η", "$\\eta$"},
                                    {"Σ", "$\\Sigma$"},
                                    {"ŵ", "$\\hat w$"},
                                    {"·", "$\\cdot$"},
                                    {"‖", "$\\|$"},
                                    {"²", "$^2$"},
                                    {"≤", "$\\le$"},
                                    {"≥", "$\\ge$"},
                                    {"…", "\\dots{}"}});
  // Joins neighbouring formulas.
  for (auto at = out.find("$$"); at != std::string::npos; at = out.find("$$", at + 1)) {
    if (out[at - 1] != '\\') out.erase(at, 2);
  }
  return out;
}

}  // namespace rosenblatt
