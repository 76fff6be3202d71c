// Escapes users' text for XML, HTML, Markdown and LaTeX.
#pragma once

#include <string>
#include <string_view>

namespace rosenblatt {

// Each of these keeps any text literal, and on one line, in its language.

/// For the content and the quoted attributes of XML and HTML.
[[nodiscard]] std::string xml_text(std::string_view text);
[[nodiscard]] std::string markdown_text(std::string_view text);
/// Greek letters and signs that traces use become commands, which need no package.
[[nodiscard]] std::string latex_text(std::string_view text);

}  // namespace rosenblatt
