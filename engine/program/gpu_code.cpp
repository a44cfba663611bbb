#include "engine/program/gpu_code.h"

#include "engine/base/error.h"
#include "engine/code/kernel_program.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostCodeBytes = 64 << 20;
constexpr uint64_t kMostSearchedBytes = 128 << 20;

WatchedCode watchedCodeOf(const ProgramKernel& kernel) {
  return {.kernel = kernel, .parameters = kernel.compiled->parameters};
}

bool isNvidias(const std::string& library) {
  constexpr std::array kPrefixes{"libcublas",   "libcudnn",    "libcufft", "libcurand", "libcusolver",
                                 "libcusparse", "libcutensor", "libnccl",  "libnpp"};
  return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return library.starts_with(prefix); });
}

bool holdsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

/// Triton keeps each kernel's cubin in a folder of its cache, beside its PTX and its IR.
std::optional<fs::path> findTritonCubin(const injection::CodeOrigin& origin, const std::string& entry) {
  const auto isTritons = [](fs::path cubin) { return holdsFile(cubin.replace_extension(".ttir")); };
  if (!origin.file.empty() && isTritons(origin.file)) return origin.file;
  if (origin.image.empty()) return std::nullopt;
  std::error_code error;
  for (const auto& folder : fs::directory_iterator(origin.tritonCache, error)) {
    fs::path cubin = folder.path() / (entry + ".cubin");
    if (fs::file_size(cubin, error) == origin.image.size() && readFile(cubin, kMostCodeBytes) == origin.image)
      return cubin;
  }
  return std::nullopt;
}

/// What stands between the next two quotes after `mark`. Empty where there is no such thing.
std::string quotedAfter(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + mark.size());
  const auto parts = split(text.substr(0, text.find('\n')), '"');
  if (parts.size() < 3) return {};
  return std::string(parts[1]);
}

std::optional<ElementType> tritonElement(std::string_view type) {
  if (type == "i1" || type.starts_with("f8")) return ElementType::U8;
  return kElementTypeNames.find(type);
}

}  // namespace

void applyTritonSignature(std::string_view ir, std::vector<Parameter>& parameters) {
  constexpr std::string_view kPointer = "!tt.ptr<";
  constexpr std::string_view kDescriptor = "!tt.tensordesc<";
  constexpr size_t kScratchParameters = 2;
  ir.remove_prefix(std::min(ir.find("tt.func public"), ir.size()));
  const std::string_view head = ir.substr(0, ir.find('\n'));
  // Each is as "x_ptr: !tt.ptr<f32> {…}, ". A descriptor's sizes and strides are listed after it.
  const std::vector<std::string_view> declared = split(head, '%');
  if (declared.size() < 2) return;
  const size_t count = declared.size() - 1;
  if (count > parameters.size() || count + kScratchParameters < parameters.size()) return;
  for (size_t i = 0; i < count; ++i) {
    Parameter& parameter = parameters[i];
    std::string_view text = declared[i + 1];
    parameter.name = text.substr(0, text.find(':'));
    const size_t start = std::min(text.find(kPointer), text.find(kDescriptor));
    if (start == std::string_view::npos) continue;
    // The element ends "!tt.ptr<f16" and "!tt.tensordesc<tensor<64x64xf16".
    text.remove_prefix(start);
    text = text.substr(0, text.find_first_of(",>"));
    const size_t before = text.starts_with(kPointer) ? kPointer.size() - 1 : text.rfind('x');
    const auto element = tritonElement(text.substr(before + 1));
    parameter.kind = Parameter::Kind::Pointer;
    parameter.holdsNumbers = element.has_value();
    parameter.element = element.value_or(ElementType::U8);
    parameter.targetBytes = elementBytes(parameter.element);
  }
}

WatchedCode GpuCode::find(const injection::CodeOrigin& origin, const std::string& entry, bool isChosen,
                          const std::stop_token& stop) {
  if (!origin.object.empty()) {
    const std::string name = fs::path(origin.object).filename();
    if (isNvidias(name)) fail("it is a kernel of {}, and Warpdial does not look into NVIDIA's libraries", name);
    if (std::error_code ignored;
        !isChosen && holdsFile(origin.object) && fs::file_size(origin.object, ignored) > kMostSearchedBytes)
      fail("it is a kernel of {}, which is so large that its PTX is looked for only for a launch that --launch names",
           name);
    return inObject(origin, entry, stop);
  }
  if (const auto cubin = findTritonCubin(origin, entry)) return ofTriton(*cubin, entry, stop);
  if (origin.file.ends_with(".ptx")) return ofPtx(readFile(origin.file, kMostCodeBytes), entry, stop);
  if (!origin.image.empty() && !origin.image.starts_with("\177ELF")) return ofPtx(origin.image, entry, stop);
  if (origin.file.empty() && origin.image.empty())
    fail("the program loaded it in a way that gives Warpdial no PTX, such as a fat binary in memory");
  fail("the program loaded it as compiled code, with no PTX that Warpdial can read");
}

WatchedCode GpuCode::inObject(const injection::CodeOrigin& origin, const std::string& entry,
                              const std::stop_token& stop) {
  const RegisteredModule module{.object = origin.object, .wrapperOffset = origin.wrapperOffset, .kernels = {entry}};
  return watchedCodeOf(code_.kernel(code_.add(module), entry, stop));
}

WatchedCode GpuCode::ofTriton(fs::path cubin, const std::string& entry, const std::stop_token& stop) {
  const auto read = [&](const char* extension) { return readFile(cubin.replace_extension(extension), kMostCodeBytes); };
  const std::string ptx = read(".ptx");
  const std::string compiler = "Triton " + quotedAfter(read(".json"), "\"triton_version\"");
  const uint32_t module = code_.addScriptKernel(ptx, quotedAfter(ptx, "\t.file\t"), std::string(trim(compiler)));
  WatchedCode code = watchedCodeOf(code_.kernel(module, entry, stop));
  applyTritonSignature(read(".ttir"), code.parameters);
  return code;
}

WatchedCode GpuCode::ofPtx(const std::string& text, const std::string& entry, const std::stop_token& stop) {
  ProgramKernel kernel = kernelAsPtx(text, entry, ptx::plainName(entry));
  kernel.compiled = compiler_.get(kernel.module, architecture_, stop);
  return watchedCodeOf(kernel);
}

}  // namespace warpdial
