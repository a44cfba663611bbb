#include "engine/source/reduction.h"

#include <fmt/core.h>

#include <filesystem>

#include "engine/source/texture_references.h"

namespace warpdial::source {
namespace {

using Kind = Declaration::Kind;

/// A header that device code can use. Some take a second to compile, so each is included only where it is called for.
struct DeviceHeader {
  std::string_view includes;  ///< The start of the names that the program may include it by.
  std::string_view triggers;  ///< Parts of the names that call for it; with a `=`, whole names.
  std::string_view added;     ///< What is included for the program, in case only some host header did so.
};

constexpr std::array<DeviceHeader, 23> kDeviceHeaders{{
    {"cuda_fp16", "=half =half2 __half 2half =make_half2 __hadd __hmul __hfma", "cuda_fp16.h"},
    {"cuda_bf16", "bfloat16", "cuda_bf16.h"},
    {"cuda_fp8", "_fp8", "cuda_fp8.h"},
    {"cuda_fp4", "_fp4", ""},
    {"mma.h", "=wmma =nvcuda", "mma.h"},
    {"cooperative_groups",
     "=cooperative_groups =thread_block =this_thread_block =this_grid =thread_group =tiled_partition "
     "=coalesced_threads",
     ""},
    {"cuda_pipeline", "__pipeline_", ""},
    {"cuda_awbarrier", "__mbarrier_ =awbarrier", ""},
    {"curand_", "curand", ""},
    {"cuComplex", "cuComplex cuFloatComplex cuDoubleComplex cufftComplex cufftDoubleComplex", "cuComplex.h"},
    {"math_constants", "CUDART_", "math_constants.h"},
    {"cub/", "=cub =BlockReduce =WarpReduce =BlockScan =BlockLoad =BlockRadixSort", ""},
    {"thrust/", "=thrust", ""},
    {"cuda/", "=cuda", ""},
    {"", "=numeric_limits", "cuda/std/limits"},
    {"",
     "is_same enable_if =conditional =conditional_t is_integral is_floating_point integral_constant =true_type remove_ "
     "=decay_t =is_signed",
     "cuda/std/type_traits"},
    {"", "=array", "cuda/std/array"},
    {"", "=atomic =atomic_int =atomic_uint", "cuda/std/atomic"},
    {"", "=complex", "cuda/std/complex"},
    {"", "=pair =forward =move =swap =make_pair", "cuda/std/utility"},
    {"", "=tuple", "cuda/std/tuple"},
    {"", "int8_t int16_t int32_t int64_t intptr_t INT8_ INT16_ INT32_ INT64_ SIZE_MAX", "stdint.h"},
    {"", "FLT_M FLT_EPSILON DBL_M DBL_EPSILON", "float.h"},
}};

const DeviceHeader* headerFor(std::string_view include) {
  return std::ranges::find_if(kDeviceHeaders, [&](const DeviceHeader& own) {
    return !own.includes.empty() && include.starts_with(own.includes);
  });
}

class Reducer {
 public:
  Reducer(const Unit& unit, const std::vector<const Declaration*>& kernels, HostHeaders host)
      : unit_(unit),
        host_(host),
        whole_(kernels.empty()),
        needed_(unit.neededBy(kernels)),
        edits_(unit.text().files.size()) {}

  Reduced run() {
    noteNames();
    for (const File& file : unit_.text().files) texts_.emplace_back(file.text);
    if (!whole_) blankTheRest();
    for (const Include& include : unit_.text().includes) rewrite(include);
    if (!whole_) blankErrorsOfHostCode();
    passAsNvcc();
    replaceTextureReferences();
    blankMarksOfLambdas();
    setConstants();
    addPreamble();
    for (size_t file = 0; file < texts_.size(); ++file) {
      std::string text;
      size_t done = 0;
      for (const auto& [from, edit] : edits_[file]) {
        if (from < done) continue;
        const std::string_view old = std::string_view(texts_[file]).substr(from, edit.to - from);
        text.append(texts_[file], done, from - done).append(edit.text).append(std::ranges::count(old, '\n'), '\n');
        done = edit.to;
      }
      (file == 0 ? result_.source : result_.headers[flatName(static_cast<uint16_t>(file))]) =
          text.append(texts_[file], done);
    }
    return std::move(result_);
  }

 private:
  struct Edit {
    uint32_t to = 0;
    std::string text;
  };

  void noteNames() {
    const std::vector<Token> own = tokenise(unit_.program().kernel);
    for (const Token& token : own) names_.emplace(token.text);
    for (const Declaration& declaration : unit_.declarations()) {
      if (!whole_ && !needed_.contains(&declaration)) continue;
      const Tokens tokens = declaration.tokens;
      for (size_t at = 0; at < tokens.size(); ++at) {
        result_.usesGnuExtensions |= tokens[at].isOneOf({"typeof", "__typeof__", "__typeof"}) ||
                                     (tokens[at] == "(" && tokens[at + 1] == "{" && !tokens[at - 1].isName()) ||
                                     (tokens[at] == "=" && tokens[at + 1] == "(" && tokens[at + 2].isName() &&
                                      tokens.slice(at + 3, at + 6).mentions({"{"}));
        if (!tokens[at].isName()) continue;
        names_.emplace(tokens[at].text);
        if (tokens[at - 1] == "::" && tokens[at - 2] == "std") standardNames_.emplace(tokens[at].text);
      }
    }
  }

  bool isCalledFor(const DeviceHeader& header) const {
    const auto& names = header.added.starts_with("cuda/std") ? standardNames_ : names_;
    return std::ranges::any_of(split(header.triggers, ' '), [&](std::string_view trigger) {
      return std::ranges::any_of(names, [&](const std::string& name) {
        return (trigger[0] == '=' ? name == trigger.substr(1) : name.find(trigger) != std::string::npos) &&
               (&names == &standardNames_ ||
                std::ranges::none_of(unit_.named(name), [&](const Declaration* own) { return needed_.contains(own); }));
      });
    });
  }

  bool namesLivingNamespace(const Declaration& directive) const {
    const std::string scope = std::string(directive.name) + "::";
    const auto* const header = std::ranges::find_if(kDeviceHeaders, [&](const DeviceHeader& own) {
      return std::ranges::count(split(own.triggers, ' '), '=' + std::string(directive.name)) > 0;
    });
    if (header != kDeviceHeaders.end()) return isCalledFor(*header);
    if (directive.name == "std") return directive.head.size() == 3;
    return std::ranges::any_of(needed_,
                               [&](const Declaration* other) { return other->scope.find(scope) != std::string::npos; });
  }

  /// What one use of a macro expands to is kept or blanked as a whole.
  void blankTheRest() {
    std::set<std::pair<uint16_t, uint32_t>> kept;
    std::vector<Tokens> dropped;
    for (const Declaration& declaration : unit_.declarations()) {
      if (needed_.contains(&declaration) ||
          (declaration.kind == Kind::UsingNamespace && namesLivingNamespace(declaration))) {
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
        blank(token.file, joins ? last->to : token.from, token.to);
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
      if (declaration->kind == Kind::Variable && !declaration->isForDevice() && head.mentions({"="}) &&
          !head.slice(0, head.find({"="})).mentions({"*", "extern"}) && word.to - word.from == word.text.size())
        edits_[word.file][word.from] = {word.to, "constexpr"};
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
    for (size_t at = from; at < std::min(to, text.size()); ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
  }

  void rewrite(const Include& include) {
    Edit edit{include.to, {}};
    const DeviceHeader* header = headerFor(include.name);
    if (include.target) {
      edit.text = fmt::format("#include \"{}\"", flatName(*include.target));
    } else if (include.name == "cub/cub.cuh" && host_ == HostHeaders::Dropped) {
      edit.text = {};  // It has host code, and takes seconds. The preamble has the parts that are called for.
    } else if (!isSystemHeader(include.name)) {
      if (std::ranges::count(result_.missing, include.name) == 0) result_.missing.push_back(include.name);
    } else if (header != kDeviceHeaders.end() ? isCalledFor(*header) : host_ == HostHeaders::Kept) {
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
        if (token == kName) edits_[file][token.from] = {token.to, "__CUDACC__"};
      }
    }
  }

  /// NVRTC refuses them, and in device code they say nothing.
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
      edits_[reference->type[0].file][reference->type[0].from] = {reference->type.back().to, standInFor(*reference)};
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
      if (macro.value && macro.inFile) constants.push_back({macro.name, 0, macro.body});
    }
    for (const Constant& constant : constants) {
      const auto changed = unit_.program().constants.find(std::string(constant.name));
      const Tokens spelling = constant.spelling;
      if (changed == unit_.program().constants.end() || spelling.empty()) continue;
      // A suffix gives the number its type.
      const std::string_view old = spelling.size() == 1 ? spelling[0].text : "";
      edits_[spelling[0].file][spelling[0].from] = {
          spelling.back().to, changed->second + std::string(old.substr(old.find_last_not_of("uUlL") + 1))};
    }
  }

  /// Textbooks use these, and the compiler has dropped them.
  void reviveOldSpellings() {
    for (const char* name : {"__shfl", "__shfl_up", "__shfl_down", "__shfl_xor", "__ballot", "__any", "__all"}) {
      if (names_.contains(name) && unit_.named(name).empty())
        result_.preamble += fmt::format("#define {0}(...) {0}_sync(__activemask(), __VA_ARGS__)\n", name);
    }
    if (names_.contains("register")) result_.preamble += "#define register\n";
    if (names_.contains("CUtexObject") && host_ == HostHeaders::Dropped && unit_.named("CUtexObject").empty())
      result_.preamble += "typedef unsigned long long CUtexObject;\n";
  }

  bool includes(std::string_view ending) const {
    return std::ranges::any_of(unit_.text().includes, [&](const Include& include) {
      return !include.target && include.name.ends_with(ending);
    });
  }

  void addCub() {
    constexpr std::string_view kParts =
        "BlockAdjacentDifference BlockDiscontinuity BlockExchange BlockHistogram BlockLoad BlockMergeSort "
        "BlockRadixRank BlockRadixSort BlockReduce BlockScan BlockStore ThreadLoad ThreadReduce ThreadStore "
        "WarpExchange WarpLoad WarpMergeSort WarpReduce WarpScan WarpStore";
    result_.preamble += "#include <cub/thread/thread_operators.cuh>\n#include <cub/util_ptx.cuh>\n";
    for (const std::string_view part : split(kParts, ' ')) {
      if (!names_.contains(std::string(part))) continue;
      std::string file;
      for (const char letter : part)
        file += letter >= 'a' ? std::string{letter} : std::string{'_', static_cast<char>(letter | 0x20)};
      result_.preamble += fmt::format("#include <cub/{}/{}.cuh>\n", split(file, '_')[1], file.substr(1));
    }
    result_.preamble +=
        "#if CUB_VERSION >= 300000\n"
        "namespace cub { using Sum = ::cuda::std::plus<>; using Max = ::cuda::maximum<>; using Min = "
        "::cuda::minimum<>; }\n"
        "#endif\n";
  }

  void addPreamble() {
    for (const DeviceHeader& header : kDeviceHeaders) {
      const bool standsIn = header.added.starts_with("cuda/std");
      if (header.added.empty() || (standsIn && host_ == HostHeaders::Kept) || !isCalledFor(header)) continue;
      result_.preamble += fmt::format("#include <{}>\n", header.added);
      if (standsIn) result_.preamble += "namespace std { using namespace ::cuda::std; }\n";
    }
    if (names_.contains("cufftComplex") || names_.contains("cufftDoubleComplex") || names_.contains("cufftReal")) {
      if (host_ == HostHeaders::Dropped)
        result_.preamble +=
            "#define cufftComplex float2\n#define cufftDoubleComplex double2\n#define cufftReal float\n";
    }
    if (host_ == HostHeaders::Dropped && includes("cub/cub.cuh") && isCalledFor(*headerFor("cub/"))) addCub();
    if (host_ == HostHeaders::Dropped && includes("helper_math.h"))
      result_.preamble += "#include <warpdial-vectors.h>\n";
    reviveOldSpellings();
    if (unit_.program().headers.contains(unit_.program().context))
      result_.preamble += fmt::format("#include \"{}\"\n", flatName(kContextFile));
    result_.dropsSystemHeaders =
        !standardNames_.empty() || names_.contains("thrust") || names_.contains("cub") || names_.contains("cuda");
  }

  const Unit& unit_;
  HostHeaders host_;
  bool whole_;
  std::set<const Declaration*> needed_;
  std::set<std::string> names_;
  std::set<std::string> standardNames_;
  std::vector<std::string> texts_;
  std::vector<std::map<uint32_t, Edit>> edits_;
  Reduced result_;
};

}  // namespace

Reduced reduce(const Unit& unit, const std::vector<const Declaration*>& kernels, HostHeaders host) {
  return Reducer(unit, kernels, host).run();
}

std::string flatName(uint16_t file) { return fmt::format("warpdial-header-{}.h", file); }

bool isSystemHeader(std::string_view name) {
  constexpr std::string_view kPrefixes =
      "cuda_runtime cuda.h cudaTypedefs cuda/ cuda_fp cuda_bf16 cuda_pipeline cuda_awbarrier cuda_profiler_api "
      "cuda_device_runtime "
      "cooperative_groups cub/ thrust/ mma.h "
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
