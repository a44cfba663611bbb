#include "engine/exercise/kernel_head.h"

#include "engine/source/declarations.h"

namespace warpdial {
namespace {

/// With one space wherever the text has any, or a comment.
std::string spelledAsWritten(source::Tokens tokens) {
  std::string text;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at].from > tokens[at - 1].to && tokens[at - 1] != "(") text += ' ';
    text += tokens[at].text;
  }
  return text;
}

std::vector<std::string> parameterNamesIn(source::Tokens list) {
  std::vector<std::string> names;
  if (list.size() == 1 && list[0] == "void") return names;
  for (const source::Tokens parameter : list.items(true)) {
    const std::vector<source::Declarator> declared = source::readDeclarators(parameter);
    std::string name = std::to_string(names.size());
    if (!declared.empty() && !declared[0].name.empty()) name = declared[0].name;
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::vector<KernelHead> kernelHeadsIn(std::string_view text) {
  const std::vector<source::Token> all = source::tokenise(text);
  const source::Tokens tokens(all);
  std::vector<KernelHead> heads;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "__global__") continue;
    const size_t end = tokens.find({"{", ";"}, at);
    const source::Tokens head = tokens.slice(at, end);
    // The parameters are in the last brackets: any before them are those of __launch_bounds__ or an attribute.
    size_t open = 0;
    for (size_t i = 0; i < head.size(); ++i) {
      if (head[i] != "(") continue;
      open = i;
      i = head.closing(i);
    }
    if (tokens[end] == "{" && open > 0 && head[open - 1].isName()) {
      heads.push_back({.name = std::string(head[open - 1].text),
                       .text = spelledAsWritten(head),
                       .parameters = parameterNamesIn(head.inside(open))});
    }
    at = end;
  }
  return heads;
}

}  // namespace warpdial
