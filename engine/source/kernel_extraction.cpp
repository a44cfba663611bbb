#include "engine/source/kernel_extraction.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/source/libraries.h"
#include "engine/source/texture_references.h"

namespace warpdial::source {
namespace {

/// `typeof`, statements within an expression, or a compound literal.
bool usesGnuExtensions(const Declaration* declaration) {
  const Tokens tokens = declaration->tokens;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].isOneOf({"typeof", "__typeof__", "__typeof"})) return true;
    if (tokens[at] != "(" || tokens[at - 1].isName()) continue;
    if (tokens[at + 1] == "{" || (tokens[at - 1] == "=" && tokens.slice(at + 2, at + 5).mentions({"{"}))) return true;
  }
  return false;
}

class Extractor {
 public:
  Extractor(const Unit& unit, const std::vector<const Declaration*>& kernels, HostHeaders host)
      : unit_(unit),
        whole_(kernels.empty()),
        needed_(unit.neededBy(kernels)),
        libraries_(unit, needed_, host),
        edits_(unit.text().files.size()) {}

  Extracted run() {
    for (const File& file : unit_.text().files) texts_.emplace_back(file.text);
    if (!whole_) blankTheRest();
    for (const Include& include : unit_.text().includes) rewrite(include);
    if (!whole_) blankErrorsOfHostCode();
    passAsNvcc();
    replaceTextureReferences();
    blankMarksOfLambdas();
    setConstants();
    result_.preamble += libraries_.preamble();
    if (unit_.program().headers.contains(unit_.program().context))
      result_.preamble += fmt::format("#include \"{}\"\n", flatName(kContextFile));
    result_.dropsSystemHeaders = libraries_.mayNeedHostHeaders();
    result_.usesGnuExtensions = std::ranges::any_of(needed_, usesGnuExtensions);
    for (size_t file = 0; file < texts_.size(); ++file) {
      std::string text;
      size_t done = 0;
      for (const auto& [from, edit] : edits_[file]) {
        if (from < done) continue;
        const std::string_view old = std::string_view(texts_[file]).substr(from, edit.to - from);
        text.append(texts_[file], done, from - done).append(edit.text).append(std::ranges::count(old, '\n'), '\n');
        done = edit.to;
      }
      text.append(texts_[file], done);
      if (file == 0) {
        result_.source = std::move(text);
      } else {
        result_.headers[flatName(static_cast<uint16_t>(file))] = std::move(text);
      }
    }
    return std::move(result_);
  }

 private:
  struct Edit {
    uint32_t to = 0;
    std::string text;
  };

  bool namesLivingNamespace(const Declaration& directive) const {
    const std::string scope = std::string(directive.name) + "::";
    if (const auto used = libraries_.usesNamespace(directive.name)) return *used;
    if (directive.name == "std") return directive.head.size() == 3;
    // PyTorch's three namespaces take in each other's names. Of those inside them, the stand-ins have only a few.
    if (directive.head[2].isOneOf({"torch", "at", "c10"}) && unit_.usesStandIns()) {
      const std::string path = replaceAll(directive.head.slice(2).spelled(), " ", "") + "::";
      return std::ranges::any_of(needed_, [&](const Declaration* other) {
        return other->scope == path || (directive.head.size() == 3 && unit_.isInStandIn(other->tokens[0]));
      });
    }
    return std::ranges::any_of(needed_,
                               [&](const Declaration* other) { return other->scope.find(scope) != std::string::npos; });
  }

  /// What one use of a macro expands to is kept or blanked as a whole.
  void blankTheRest() {
    std::set<std::pair<uint16_t, uint32_t>> kept;
    std::vector<Tokens> dropped;
    for (const Declaration& declaration : unit_.declarations()) {
      if (needed_.contains(&declaration) ||
          (declaration.kind == Declaration::Kind::UsingNamespace && namesLivingNamespace(declaration))) {
        for (const Token* end : {&declaration.tokens[0], &declaration.tokens.back()})
          kept.emplace(end->file, end->from);
        std::ranges::copy(hostMembersOf(declaration), std::back_inserter(dropped));
      } else {
        dropped.push_back(declaration.tokens);
      }
    }
    for (const Tokens tokens : dropped) {
      const Token* last = nullptr;
      for (const Token& token : tokens) {
        if (last != nullptr && last->file == token.file && last->from == token.from) continue;
        if (kept.contains({token.file, token.from})) {
          last = nullptr;
          continue;
        }
        // Between two tokens may stand a macro that is empty here, and is not for the compiler.
        const bool joins = last != nullptr && last->file == token.file && last->to <= token.from &&
                           std::string_view(texts_[token.file]).substr(last->to, token.from - last->to).find('#') ==
                               std::string_view::npos;
        uint32_t from = token.from;
        if (joins) from = last->to;
        blank(token.file, from, token.to);
        last = &token;
      }
    }
    // The toolkit defines macros that are not known here, and so may let in host code that was never read.
    std::map<std::pair<uint16_t, uint32_t>, uint32_t> spans;
    for (const Declaration* declaration : needed_)
      spans[{declaration->tokens[0].file, declaration->tokens[0].from}] = declaration->tokens.back().to;
    for (const auto& [start, end] : unit_.text().skipped) {
      const auto after = spans.upper_bound(start);
      if (after == spans.begin() || std::prev(after)->first.first != start.first || std::prev(after)->second < end)
        blank(start.first, start.second, end);
    }
    // A constant of the host is usable on the device only if it is constexpr.
    for (const Declaration* declaration : needed_) {
      const Tokens head = declaration->head;
      const Token& word = head[head.find({"const"})];
      if (declaration->kind == Declaration::Kind::Variable && !declaration->isForDevice() && head.mentions({"="}) &&
          !head.slice(0, head.find({"="})).mentions({"*", "extern"}) && word.to - word.from == word.text.size())
        edits_[word.file][word.from] = {.to = word.to, .text = "constexpr"};
    }
  }

  /// An #error in a header that the kernel needs nothing of, or in a host function, is about the host's build.
  void blankErrorsOfHostCode() {
    std::set<uint16_t> used{0};
    for (const Declaration* one : needed_) used.insert(one->tokens[0].file);
    std::map<std::pair<uint16_t, uint32_t>, uint32_t> hostCode;
    for (const Declaration& one : unit_.declarations()) {
      if (!needed_.contains(&one)) hostCode[{one.tokens[0].file, one.tokens[0].from}] = one.tokens.back().to;
    }
    for (size_t index = 0; index < texts_.size(); ++index) {
      const auto file = static_cast<uint16_t>(index);
      const std::string& text = texts_[file];
      // The answer to __has_include is not the one that the file's own build would get.
      const bool all = !used.contains(file) || (file != 0 && text.find("__has_include") != std::string::npos);
      for (size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at + 1)) {
        const size_t word = text.find_first_not_of(" \t", at + 1);
        if (word == std::string::npos || text.compare(word, 6, "error ") != 0) continue;
        const size_t end = std::min(text.find('\n', at), text.size());
        const auto after = hostCode.upper_bound({file, static_cast<uint32_t>(at)});
        const bool inside =
            after != hostCode.begin() && std::prev(after)->first.first == file && std::prev(after)->second > at;
        if ((all || inside) && text[end - 1] != '\\') blank(file, at, end);
        at = end - 1;
      }
    }
  }

  void blank(uint16_t file, size_t from, size_t to) {
    std::string& text = texts_[file];
    for (size_t at = from; at < std::min(to, text.size()); ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }

  void rewrite(const Include& include) {
    Edit edit{.to = include.to};
    if (include.target) {
      edit.text = fmt::format("#include \"{}\"", flatName(*include.target));
    } else if (!isSystemHeader(include.name)) {
      if (std::ranges::count(result_.missing, include.name) == 0) result_.missing.push_back(include.name);
    } else if (libraries_.keeps(include.name)) {
      return;
    }
    edits_[include.file][include.from] = edit;
  }

  /// Programs ask for __NVCC__ to tell CUDA from HIP. To define it for NVRTC would mislead the toolkit's own headers.
  void passAsNvcc() {
    constexpr std::string_view kName = "__NVCC__";
    for (size_t file = 0; file < texts_.size(); ++file) {
      if (texts_[file].find(kName) == std::string::npos) continue;
      for (const Token& token : tokenise(texts_[file])) {
        if (token == kName) edits_[file][token.from] = {.to = token.to, .text = "__CUDACC__"};
      }
    }
  }

  /// Blanks `__device__` and `__host__` on lambdas. NVRTC refuses those marks, and device code does not need them.
  void blankMarksOfLambdas() {
    for (const Declaration* declaration : needed_) {
      const Tokens body = declaration->body.value_or(Tokens());
      for (size_t at = 0; at < body.size(); ++at) {
        if (body[at] != "]" || body[at - 1] == "]") continue;
        for (; body[at + 1].isOneOf({"__device__", "__host__"}); ++at) {
          const Token& mark = body[at + 1];
          if (mark.to - mark.from == mark.text.size()) blank(mark.file, mark.from, mark.to);
        }
      }
    }
  }

  void replaceTextureReferences() {
    bool replaced = false;
    for (const Declaration* declaration : needed_) {
      const auto reference = textureReferenceOf(unit_, *declaration);
      if (!reference || !reference->element) continue;
      edits_[reference->type[0].file][reference->type[0].from] = {.to = reference->type.back().to,
                                                                  .text = standInFor(*reference)};
      replaced = true;
    }
    if (replaced) result_.preamble += kTexturePreamble;
  }

  void setConstants() {
    std::set<const Declaration*> all = needed_;
    if (whole_) {
      for (const Declaration& declaration : unit_.declarations()) all.insert(&declaration);
    }
    std::vector<Constant> constants = unit_.constantsOf(all);
    for (const Macro& macro : unit_.text().macros) {
      if (macro.value && macro.inFile) constants.push_back({.name = macro.name, .spelling = macro.body});
    }
    for (const Constant& constant : constants) {
      const auto changed = unit_.program().constants.find(std::string(constant.name));
      const Tokens spelling = constant.spelling;
      if (changed == unit_.program().constants.end() || spelling.empty()) continue;
      // A suffix gives the number its type.
      std::string_view old;
      if (spelling.size() == 1) old = spelling[0].text;
      edits_[spelling[0].file][spelling[0].from] = {
          .to = spelling.back().to,
          .text = changed->second + std::string(old.substr(old.find_last_not_of("uUlL") + 1))};
    }
  }

  const Unit& unit_;
  bool whole_;
  std::set<const Declaration*> needed_;
  Libraries libraries_;
  std::vector<std::string> texts_;
  std::vector<std::map<uint32_t, Edit>> edits_;
  Extracted result_;
};

}  // namespace

Extracted extractKernels(const Unit& unit, const std::vector<const Declaration*>& kernels, HostHeaders host) {
  return Extractor(unit, kernels, host).run();
}

std::string flatName(uint16_t file) { return fmt::format("{}{}.h", kFlatNamePrefix, file); }

bool isSystemHeader(std::string_view name) {
  constexpr std::string_view kPrefixes =
      "cuda_runtime cuda.h cudaTypedefs cuda/ cuda_fp cuda_bf16 cuda_pipeline cuda_awbarrier cuda_profiler_api "
      "cuda_device_runtime cooperative_groups cub/ thrust/ mma.h "
      "cuComplex curand. curand_ cublas. cublas_ cublasLt cufft. cufftXt cusparse. cusparse_ cusolver "
      "device_launch_parameters device_functions device_atomic device_types "
      "vector_types vector_functions math_constants math_functions driver_types builtin_types sm_ sys/ bits/";
  constexpr std::string_view kWholeNames =
      "assert.h ctype.h errno.h fcntl.h fenv.h float.h getopt.h inttypes.h limits.h malloc.h math.h memory.h omp.h "
      "pthread.h signal.h stdarg.h "
      "stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h unistd.h";
  if (name.find("..") != std::string_view::npos) return false;
  return name.find_first_of("./") == std::string_view::npos || std::ranges::count(split(kWholeNames, ' '), name) > 0 ||
         std::ranges::any_of(split(kPrefixes, ' '), [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace warpdial::source
