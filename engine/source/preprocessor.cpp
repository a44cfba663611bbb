#include "engine/source/preprocessor.h"

#include <filesystem>
#include <unordered_map>

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/source/formula.h"
#include "engine/source/markdown.h"
#include "engine/source/torch_headers.h"

namespace warpdial::source {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxTokens = 6'000'000;
constexpr size_t kMaxPastedBytes = 16 << 20;
constexpr size_t kMaxIncludeOrMacroNesting = 100;

size_t lineEnd(Tokens tokens, size_t at) {
  for (++at; at < tokens.size() && !tokens[at].startsLine;) ++at;
  return at;
}

bool startsDirective(const Token& token) { return token.startsLine && token == "#"; }

/// `line` starts with the `#`, and `name` is what follows the word.
std::optional<Include> readInclude(Tokens line, Tokens name) {
  Include include{
      .file = line[0].file, .from = line[0].from, .to = line.back().to, .quoted = name[0].kind == Token::Kind::Literal};
  if (include.quoted && name[0].text.size() > 2) {
    include.name = name[0].text.substr(1, name[0].text.size() - 2);
  } else if (name[0] == "<") {
    for (const Token& token : name.slice(1, name.find({">"}))) include.name += token.text;
  }
  std::ranges::replace(include.name, '\\', '/');
  if (include.name.empty()) return std::nullopt;
  return include;
}

class Preprocessor {
 public:
  Preprocessor(const Program& program, Preprocessed& result) : program_(program), result_(result) {}

  void run(Target target) {
    std::map<std::string, std::string> defines = predefinedMacros(program_.flags, target);
    if (program_.compiler == CompilerKind::Nvcc) adaptToNvcc(defines);
    for (const auto& [name, value] : program_.defines) defines[name] = value;
    for (const auto& [name, value] : defines)
      define(tokenise(result_.texts.emplace_back(name).append(" ").append(value)), false);
    result_.files.push_back({.text = program_.source});
    if (const auto context = program_.headers.find(program_.context); context != program_.headers.end()) {
      result_.files.push_back({.path = context->first, .text = context->second});
      readFile(kContextFile, 1);
    }
    readFile(0, 0);
  }

 private:
  /// One `#if` with its branches.
  struct Condition {
    bool active = false;
    bool settled = false;
  };

  void spend(size_t tokens) {
    spent_ += tokens + 1;
    if (spent_ > kMaxTokens)
      fail("{} is over the limit of {} tokens, with its headers and macros", program_.fileName, grouped(kMaxTokens));
  }

  void readFile(uint16_t file, size_t depth) {
    std::vector<Token> all = tokenise(result_.files[file].text, file);
    for (const auto& [from, to] : dropMarkdown(all, result_.files[file].text.size()))
      result_.skipped[{file, from}] = to;
    const Tokens tokens = all;
    spend(tokens.size());
    std::vector<Condition> conditions;
    const auto active = [&] { return conditions.empty() || conditions.back().active; };
    for (size_t at = 0, end = 0; at < tokens.size(); at = end) {
      if (!startsDirective(tokens[at])) {
        for (end = at; end < tokens.size() && !startsDirective(tokens[end]);) ++end;
        const std::pair start(file, tokens[at].from);
        if (seen_.insert(start).second) result_.skipped[start] = tokens[end - 1].to;
        if (!active()) continue;
        result_.skipped.erase(start);
        expand(tokens.slice(at, end), result_.tokens);
        continue;
      }
      end = lineEnd(tokens, at);
      const Tokens line = tokens.slice(at, end);
      if (line[1].isOneOf({"if", "ifdef", "ifndef"})) conditions.push_back({.settled = !active()});
      if (line[1].isOneOf({"if", "ifdef", "ifndef", "elif", "else"}) && !conditions.empty()) {
        Condition& condition = conditions.back();
        std::optional<bool> outcome = false;
        if (!condition.settled) outcome = holds(line);
        condition.active = outcome.value_or(false);
        condition.settled = condition.settled || condition.active;
        noteConditional(line, outcome);
      } else if (line[1] == "endif" && !conditions.empty()) {
        conditions.pop_back();
        noteConditional(line, active());
      } else if (active()) {
        applyDirective(line, depth);
      }
    }
  }

  void noteConditional(Tokens line, std::optional<bool> isTaken) {
    if (line[0].file != 0) return;
    Conditional::Role role = Conditional::Role::Opens;
    if (line[1].isOneOf({"elif", "else"})) role = Conditional::Role::Continues;
    if (line[1] == "endif") role = Conditional::Role::Closes;
    result_.conditionals.push_back({.role = role,
                                    .firstLine = line[0].line,
                                    .lastLine = line.back().line,
                                    .isTaken = isTaken.value_or(false),
                                    .isSure = isTaken.has_value()});
  }

  /// Absent where the condition cannot be worked out.
  std::optional<bool> holds(Tokens line) {
    if (line[1] == "else") return true;
    if (line[1].isOneOf({"ifdef", "ifndef"})) return defined_.contains(line[2].text) == (line[1] == "ifdef");
    std::vector<Token> plain;
    for (size_t at = 2; at < line.size(); ++at) {
      plain.push_back(line[at]);
      if (line[at] != "defined") continue;
      const bool bracketed = line[at + 1] == "(";
      if (bracketed) ++at;
      const bool isDefined = defined_.contains(line[++at].text);
      if (bracketed) ++at;
      plain.back() = {.text = isDefined ? "1" : "0", .kind = Token::Kind::Number};
    }
    std::vector<Token> expanded;
    expand(plain, expanded);
    for (const Token& token : expanded) {
      if (token.constant != nullptr && line[0].file == 0) result_.tested.insert(token.constant);
    }
    const auto zero = [](Tokens name, const auto&... /*arguments*/) -> MaybeFormula {
      if (name[0].constant != nullptr) return std::nullopt;
      return Formula::number(0);
    };
    const MaybeFormula result = readFormula(expanded, {.value = zero, .call = zero});
    if (!result) return std::nullopt;
    return result->value != 0;
  }

  void applyDirective(Tokens line, size_t depth) {
    if (line[1] == "define") define(line.slice(2), true);
    if (line[1] == "undef") defined_.erase(line[2].text);
    if (line[1] == "pragma" && line[2] == "once") once_.insert(line[0].file);
    if (line[1] != "include") return;
    std::vector<Token> name(line.slice(2).begin(), line.slice(2).end());
    if (line[2].isName()) {
      name.clear();
      expand(line.slice(2), name);
    }
    auto include = readInclude(line, name);
    if (!include) return;
    const auto target = include->target = find(*include);
    result_.includes.push_back(*include);
    if (depth > kMaxIncludeOrMacroNesting)
      fail("{} includes itself without end, or its includes are over {} deep", include->name,
           kMaxIncludeOrMacroNesting);
    if (target && !once_.contains(*target)) readFile(*target, depth + 1);
  }

  std::optional<uint16_t> find(const Include& include) {
    for (const std::string& path : includeCandidates(program_, result_.files[include.file].path, include)) {
      const auto header = program_.headers.find(path);
      if (header != program_.headers.end()) return indexOf({.path = path, .text = header->second});
    }
    if (const auto standIn = torchStandIn(include.name)) return indexOf(*standIn);
    // A catalogue kernel's text must compile wherever it is pasted.
    const bool isPlainHeader = include.name.ends_with(".cuh") && include.name.find('/') == std::string::npos;
    if (const auto text = isPlainHeader ? resource(fmt::format("kernels/{}", include.name)) : ""; !text.empty())
      return indexOf({.path = std::string(include.name), .text = text});
    return std::nullopt;
  }

  /// The file's place in the list, which it joins if it is new.
  uint16_t indexOf(const File& file) {
    const auto known = std::ranges::find(result_.files, file.path, &File::path);
    const auto index = static_cast<uint16_t>(known - result_.files.begin());
    if (known == result_.files.end()) result_.files.push_back(file);
    return index;
  }

  void define(Tokens line, bool inFile) {
    if (!line[0].isName()) return;
    Macro& macro = result_.macros.emplace_back();
    macro.name = line[0].text;
    macro.inFile = inFile;
    size_t start = 1;
    if (line[1] == "(" && line[1].from == line[0].to) {
      start = line.closing(1) + 1;
      auto& parameters = macro.parameters.emplace();
      for (const Tokens parameter : line.inside(1).items()) {
        macro.variadic = parameter.back() == "...";
        std::string_view name = parameter[0].text;
        if (parameter[0] == "...") name = "__VA_ARGS__";
        parameters.push_back(name);
      }
    }
    const Tokens body = line.slice(start);
    macro.body.assign(body.begin(), body.end());
    MaybeFormula value;
    if (!macro.parameters && !body.mentions({"true", "false"})) value = readFormula(body);
    if (value && !value->isReal && std::abs(value->value) < 0x1p53) {
      const auto changed = program_.constants.find(std::string(macro.name));
      macro.value = static_cast<int64_t>(value->value);
      if (changed != program_.constants.end()) macro.value = parseInteger(changed->second);
    }
    defined_[macro.name] = &macro;
  }

  /// Null where the token names no macro.
  const Macro* macroNamed(const Token& token) const {
    if (!token.isName()) return nullptr;
    const auto found = defined_.find(token.text);
    if (found == defined_.end()) return nullptr;
    return found->second;
  }

  void expand(Tokens in, std::vector<Token>& out) {
    spend(in.size());
    for (size_t at = 0; at < in.size(); ++at) {
      const Macro* macro = macroNamed(in[at]);
      if (macro == nullptr || std::ranges::count(expanding_, macro) > 0 || (macro->parameters && in[at + 1] != "(") ||
          nesting_ > kMaxIncludeOrMacroNesting) {
        out.push_back(in[at]);
        continue;
      }
      Token use = in[at];
      if (macro->value) {
        use.kind = Token::Kind::Number;
        use.constant = macro;
        if (macro->body.size() == 1) use.text = macro->body[0].text;
        out.push_back(use);
        continue;
      }
      Tokens arguments;
      if (macro->parameters) {
        arguments = in.inside(at + 1);
        at = std::min(in.closing(at + 1), in.size() - 1);
      }
      const size_t first = out.size();
      ++nesting_;
      const std::vector<Token> body = substitute(*macro, arguments);
      expanding_.push_back(macro);
      expand(body, out);
      expanding_.pop_back();
      --nesting_;
      for (size_t i = first; i < out.size(); ++i) {
        std::tie(out[i].file, out[i].line, out[i].from, out[i].to) = std::tie(use.file, use.line, use.from, in[at].to);
        out[i].startsLine = i == first && use.startsLine;
      }
    }
  }

  std::vector<Token> substitute(const Macro& macro, Tokens all) {
    const std::vector<Tokens> arguments = all.items();
    const auto argumentFor = [&](const Token& token) -> std::optional<Tokens> {
      if (!macro.parameters || !token.isName()) return std::nullopt;
      const size_t index = std::ranges::find(*macro.parameters, token.text) - macro.parameters->begin();
      if (index == macro.parameters->size()) return std::nullopt;
      if (index >= arguments.size()) return Tokens();
      if (macro.variadic && index + 1 == macro.parameters->size()) return all.slice(all.indexOf(arguments[index]));
      return arguments[index];
    };
    const Tokens body = macro.body;
    std::vector<Token> out;
    for (size_t at = 0; at < body.size(); ++at) {
      const auto argument = argumentFor(body[at]);
      const size_t first = out.size();
      if (body[at] == "#" && argumentFor(body[at + 1])) {
        out.push_back({.text = "\"\"", .kind = Token::Kind::Literal});
        ++at;
      } else if (argument && body[at - 1] != "##" && body[at + 1] != "##") {
        expand(*argument, out);
      } else if (body[at] != "##") {
        const Tokens raw = argument.value_or(body.slice(at, at + 1));
        spend(raw.size());
        out.insert(out.end(), raw.begin(), raw.end());
      }
      if (body[at - 1] == "##" && first > 0 && first < out.size() && out[first - 1].kind <= Token::Kind::Number)
        paste(out, first);
    }
    return out;
  }

  void paste(std::vector<Token>& tokens, size_t second) {
    Token& first = tokens[second - 1];
    first.text = result_.texts.emplace_back(std::string(first.text).append(tokens[second].text));
    first.constant = nullptr;
    pastedBytes_ += first.text.size();
    if (pastedBytes_ > kMaxPastedBytes) spend(kMaxTokens);
    tokens.erase(tokens.begin() + static_cast<ptrdiff_t>(second));
  }

  const Program& program_;
  Preprocessed& result_;
  std::unordered_map<std::string_view, const Macro*> defined_;
  std::vector<const Macro*> expanding_;
  std::set<uint16_t> once_;
  std::set<std::pair<uint16_t, uint32_t>> seen_;
  size_t nesting_ = 0;
  size_t spent_ = 0;
  size_t pastedBytes_ = 0;
};

}  // namespace

void preprocess(const Program& program, Target target, Preprocessed& result) {
  Preprocessor(program, result).run(target);
}

std::vector<Include> includesIn(Tokens tokens) {
  std::vector<Include> includes;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!startsDirective(tokens[at]) || tokens[at + 1] != "include") continue;
    const Tokens line = tokens.slice(at, lineEnd(tokens, at));
    if (auto include = readInclude(line, line.slice(2))) includes.push_back(std::move(*include));
  }
  return includes;
}

std::vector<std::string> includeCandidates(const Program& program, const std::string& includer,
                                           const Include& include) {
  std::vector<std::string> paths;
  const auto add = [&](const fs::path& folder) {
    paths.push_back((folder / include.name).lexically_normal().string());
  };
  if (!includer.empty()) add(fs::path(includer).parent_path());
  for (const std::string& folder : program.includeDirectories) add(folder);
  paths.push_back(include.name);
  return paths;
}

}  // namespace warpdial::source
