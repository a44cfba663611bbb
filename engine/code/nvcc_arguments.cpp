#include "engine/code/nvcc_arguments.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

// Each entry is a short name, and then the long one if that differs.
constexpr std::string_view kWithValue =
    "o=output-file include=pre-include l=library D=define-macro U=undefine-macro I=include-path "
    "isystem=system-include L=library-path odir=output-directory ccbin=compiler-bindir arbin=archiver-binary cudart "
    "cudadevrt ldir=libdevice-directory target-dir=target-directory opt-info=optimization-info O=optimize "
    "Ofc=Ofast-compile dopt ftemplate-backtrace-limit ftemplate-depth x std m=machine Xcompiler=compiler-options "
    "Xlinker=linker-options Xarchive=archive-options Xptxas=ptxas-options Xnvlink=nvlink-options Xcudafe Xcicc "
    "Xfatbin=fatbin-options static-global-template-stub device-entity-has-hidden-visibility t=threads split-compile "
    "split-compile-extended fdevice-time-trace keep-dir time run-args idp=input-drive-prefix "
    "ddp=dependency-drive-prefix dp=drive-prefix MT=dependency-target-name MF=dependency-output "
    "arch=gpu-architecture code=gpu-code gencode=generate-code rdc=relocatable-device-code e=entries maxrregcount ftz "
    "prec-div prec-sqrt fmad default-stream Werror diag-error diag-suppress diag-warn hls=host-linker-script "
    "brief-diag=brief-diagnostics jtd=jump-table-density device-stack-protector compress-mode frandom-seed sanitize "
    "optf=options-file";
/// Those with no value that matter to Warpdial, or that would seem to be a letter and its value, as -lib would.
constexpr std::string_view kWithoutValue =
    "E=preprocess M=generate-dependencies MM=generate-nonsystem-dependencies MD=generate-dependencies-with-compile "
    "MMD=generate-nonsystem-dependencies-with-compile MP=generate-dependency-targets c=compile dc=device-c dw=device-w "
    "dlink=device-link link lib lto ltoir dlto=dlink-time-opt g=debug G=device-debug lineinfo=generate-line-info "
    "nodlink=no-device-link r=relocatable-link clean=clean-targets code-ls=list-gpu-code arch-ls=list-gpu-arch h=help "
    "V=version";

std::optional<std::string> shortName(std::string_view table, std::string_view name) {
  for (const std::string_view entry : split(table, ' ')) {
    const auto names = split(entry, '=');
    if (names.front() == name || names.back() == name) return std::string(names.front());
  }
  return std::nullopt;
}

/// Splits at separators that are neither within double quotes nor after a backslash, and takes those marks out.
std::vector<std::string> splitQuoted(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts(1);
  bool isQuoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      isQuoted = !isQuoted;
    } else if (text[at] == '\\' && at + 1 < text.size()) {
      parts.back() += text[++at];
    } else if (!isQuoted && separators.find(text[at]) != std::string_view::npos) {
      parts.emplace_back();
    } else {
      parts.back() += text[at];
    }
  }
  std::erase(parts, "");
  return parts;
}

bool hasExtension(const std::string& file, std::string_view extensions) {
  return std::ranges::count(split(extensions, ' '), std::filesystem::path(file).extension().string()) > 0;
}

}  // namespace

NvccArguments::NvccArguments(const std::vector<std::string>& words) { read(words, 0); }

void NvccArguments::read(const std::vector<std::string>& words, int depth) {
  constexpr int kDeepest = 8;
  constexpr uint64_t kMostFileBytes = 1 << 20;
  if (depth > kDeepest) fail("nvcc's options files name each other without end");
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-') || word.size() == 1) {
      if (!word.empty()) files.push_back(word);
      continue;
    }
    const size_t dashes = word.starts_with("--") ? 2 : 1;
    const size_t equals = word.find('=');
    Option option{.name = word.substr(dashes, equals - dashes), .words = {word}};
    if (auto name = shortName(kWithValue, option.name)) {
      option.name = std::move(*name);
      if (equals == std::string::npos && ++at == words.size()) fail("nvcc's option {} needs a value", word);
      if (equals == std::string::npos) option.words.push_back(words[at]);
      option.value = words[at].substr(equals + 1);
    } else if (auto flag = shortName(kWithoutValue, option.name)) {
      option.name = std::move(*flag);
    } else if (std::string_view("DILUl").find(word[1]) != std::string_view::npos) {
      option.name = word.substr(1, 1);
      option.value = word.substr(2);
    }
    if (option.name != "optf") {
      options_.push_back(std::move(option));
      continue;
    }
    for (const std::string& path : splitQuoted(option.value, ","))
      read(splitQuoted(readFile(path, kMostFileBytes), " \t\r\n"), depth + 1);
  }
}

bool NvccArguments::has(Names names) const {
  return std::ranges::any_of(options_,
                             [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
}

std::optional<std::string> NvccArguments::value(std::string_view name) const {
  std::optional<std::string> last;
  for (const Option& option : options_) {
    if (option.name == name) last = option.value;
  }
  return last;
}

std::vector<std::string> NvccArguments::items(std::string_view name) const {
  std::vector<std::string> all;
  for (const Option& option : options_) {
    if (option.name == name) std::ranges::move(splitQuoted(option.value, ","), std::back_inserter(all));
  }
  return all;
}

void NvccArguments::remove(Names names) {
  std::erase_if(options_, [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
}

std::vector<std::string> NvccArguments::words() const {
  std::vector<std::string> all;
  for (const Option& option : options_) all.insert(all.end(), option.words.begin(), option.words.end());
  return all;
}

bool NvccArguments::isCuda(const std::string& file) const {
  if (const auto language = value("x")) return *language == "cu" && isSource(file);
  return hasExtension(file, ".cu");
}

bool NvccArguments::isSource(const std::string& file) const {
  if (has({"x"})) return !hasExtension(file, ".o .obj .a .so");
  return hasExtension(file, ".cu .c .cc .cpp .cxx .C");
}

bool NvccArguments::isRelocatable() const { return has({"dc"}) || (value("rdc") == "true" && !has({"dw"})); }

}  // namespace warpdial
