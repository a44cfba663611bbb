#include "engine/code/program_code.h"

#include "engine/base/error.h"
#include "engine/code/elf_file.h"
#include "engine/code/foreign_ptx.h"
#include "engine/code/kernel_program.h"
#include "engine/compile/diagnostics.h"

#include "engine/platform/system.h"

#include <fmt/format.h>

namespace warpdial {
namespace {

/// A variable of the same name may be in several files, so the kernels are asked first.
const std::vector<std::string>& namesOf(const RegisteredModule& module) {
  if (module.kernels.empty()) return module.variables;
  return module.kernels;
}

bool defines(const ptx::Outline& outline, const std::string& name) {
  return std::ranges::any_of(outline.items, [&](const ptx::Item& item) {
    return item.name == name && item.linkage != ptx::Item::Linkage::Extern && !item.isPrototype();
  });
}

/// The kernel's instructions and what they call, less what differs between two files' copies of one template.
std::string codeOf(const ptx::Outline& module, const std::string& kernel) {
  std::string code;
  for (const ptx::Item& item : ptx::cutToKernel(module, kernel).items) {
    if (item.bodyStart == 0) continue;
    for (const std::string_view line : split(item.text, '\n')) {
      if (!line.starts_with(".loc") && line.find("$L__") == std::string_view::npos) code += line;
    }
  }
  return code;
}

/// The index of the module that has all these names. Absent if none has. Fails if several have, and they differ.
std::optional<size_t> findByNames(const std::vector<const ptx::Outline*>& modules, const RegisteredModule& wanted) {
  const auto& names = namesOf(wanted);
  std::optional<size_t> found;
  for (size_t index = 0; index < modules.size() && !names.empty(); ++index) {
    const auto has = [&](const std::string& name) { return defines(*modules[index], name); };
    if (!std::ranges::all_of(names, has)) continue;
    if (!found) found = index;
    for (const std::string& kernel : wanted.kernels) {
      if (index == *found || codeOf(*modules[index], kernel) == codeOf(*modules[*found], kernel)) continue;
      fail("{} has several different kernels called {}, and it is not known which one this is", wanted.object,
           demangle(kernel));
    }
  }
  return found;
}

}  // namespace

struct ProgramCode::Modules {
  /// One source file's part of an executable or a library.
  struct Part {
    CarriedCode code{};
    ptx::Outline outline{};
  };

  struct Module {
    std::string object{};  ///< Or the script.
    ptx::Outline outline{};
    std::vector<const Part*> parts{};  ///< None for what others built.
    std::string compiler{};
    std::string scriptPtx{};
    std::optional<ptx::Module> parsed{};
    std::map<std::string, ProgramKernel> kernels{};
  };

  int architecture;
  Compiler& compiler;
  std::mutex mutex{};
  std::deque<Module> all{};
  std::map<std::string, uint32_t> numbers{};
  std::map<std::string, std::vector<Part>> partsByObject{};
  std::map<std::string, std::variant<std::unique_ptr<ForeignPtx>, std::string>> foreign{};  ///< Or why it failed.

  Module& at(uint32_t number) {
    if (number >= all.size()) fail("the program has no module {}", number);
    return all[number];
  }

  /// Calls `make` only for a key that is new.
  uint32_t numberOf(const std::string& key, const std::function<Module()>& make) {
    if (const auto known = numbers.find(key); known != numbers.end()) return known->second;
    Module module = make();
    if (const int target = ptx::targetOf(module.outline.header); target > architecture) {
      fail("{} was built for sm_{}, which is later than this GPU; build it with -arch=sm_{}", module.object, target,
           architecture);
    }
    all.push_back(std::move(module));
    return numbers[key] = static_cast<uint32_t>(all.size() - 1);
  }

  const std::vector<Part>& partsOf(const std::string& object) {
    if (const auto known = partsByObject.find(object); known != partsByObject.end()) return known->second;
    std::vector<Part> parts;
    for (CarriedCode& code : carriedCodeOf(object)) {
      Part& part = parts.emplace_back();
      part.outline = ptx::outlineOf(std::exchange(code.ptx, {}));
      part.code = std::move(code);
    }
    return partsByObject[object] = std::move(parts);
  }

  const Part* findPart(const RegisteredModule& module) {
    const std::vector<Part>& parts = partsOf(module.object);
    const uint64_t address = ElfFile(module.object).addressOf(module.wrapperOffset);
    std::vector<const ptx::Outline*> outlines;
    for (const Part& part : parts) {
      const auto isDefined = [&](const std::string& name) { return defines(part.outline, name); };
      if (part.code.relocatable && std::ranges::any_of(namesOf(module), isDefined)) return &part;
      if (module.wrapperOffset != 0 && part.code.wrapperAddress == address) return &part;
      outlines.push_back(&part.outline);
    }
    // What lies at an address that no part has came from another compiler, whatever its names.
    if (module.wrapperOffset != 0) return nullptr;
    const auto found = findByNames(outlines, module);
    if (!found) return nullptr;
    return &parts[*found];
  }

  uint32_t addOwn(const std::string& object, const Part& part) {
    return numberOf(fmt::format("{} {}", part.code.wrapperAddress, object), [&] {
      Module module{.object = object};
      std::vector<ptx::Outline> outlines;
      for (const Part& other : partsOf(object)) {
        if (&other != &part && !(part.code.relocatable && other.code.relocatable)) continue;
        module.parts.push_back(&other);
        outlines.push_back(other.outline);
      }
      module.outline = part.code.relocatable ? ptx::link(outlines) : std::move(outlines.front());
      return module;
    });
  }

  ForeignPtx& foreignPtxOf(const std::string& object) {
    if (!foreign.contains(object)) {
      try {
        foreign.emplace(object, std::make_unique<ForeignPtx>(object, architecture));
      } catch (const Error& error) {
        foreign.emplace(object, error.what());
      }
    }
    if (const auto* problem = std::get_if<std::string>(&foreign.at(object))) throw Error(*problem);
    return *std::get<0>(foreign.at(object));
  }

  uint32_t addForeign(const RegisteredModule& module) {
    if (namesOf(module).empty()) return numberOf("", [] { return Module(); });
    const auto extracted = foreignPtxOf(module.object).modulesWith(namesOf(module).front());
    std::vector<const ptx::Outline*> candidates(extracted.size());
    std::ranges::transform(extracted, candidates.begin(), [](const auto* one) { return &one->outline; });
    const auto found = findByNames(candidates, module);
    if (!found) {
      fail(
          "{0} has no PTX of {1} for this GPU; build it with -arch=sm_{2}, or add -gencode "
          "arch=compute_{2},code=compute_{2}",
          module.object, demangle(namesOf(module).front()), architecture);
    }
    const ForeignPtx::Extracted& chosen = *extracted[*found];
    return numberOf(fmt::to_string(fmt::ptr(&chosen)), [&] {
      Module added{.object = module.object};
      added.outline = chosen.outline;
      added.compiler = chosen.compiler;
      return added;
    });
  }

  std::optional<ProgramKernel> withSource(const Module& module, const ptx::Item& entry) const {
    if (!module.scriptPtx.empty())
      return kernelOfScript(module.scriptPtx, entry.name, module.object, module.compiler, architecture);
    for (const Part* part : module.parts) {
      if (part->outline.findEntry(entry.name) == nullptr) continue;
      if (auto kernel = kernelWithSource(module.outline, entry, part->code, architecture)) return kernel;
    }
    const std::vector<uint64_t> files = ptx::filesNamedIn(entry);
    if (!module.parts.empty() || files.empty() || !module.outline.files.contains(files.front())) return std::nullopt;
    CarriedCode source = sourceOnDisk(module.outline.files.at(files.front()), module.object);
    source.compiler = module.compiler;
    return kernelWithSource(module.outline, entry, source, architecture);
  }

  ProgramKernel compile(const Module& module, const ptx::Item& entry, const std::stop_token& stop) {
    if (auto kernel = withSource(module, entry)) {
      try {
        kernel->compiled = compiler.get(kernel->module, architecture, stop);
        return std::move(*kernel);
      } catch (const CompileError&) {
        throw;
      } catch (const Error&) {
        kernel.reset();  // The source is over a limit of our reader's, and the PTX can do without it.
      }
    }
    std::string text = module.scriptPtx;
    if (text.empty()) text = ptx::cutToKernel(module.outline, entry.name).text();
    ProgramKernel kernel = kernelAsPtx(std::move(text), entry.name, module.object);
    if (!module.parts.empty()) kernel.module.maxRegisters = module.parts.front()->code.program.maxRegisters;
    kernel.compiled = compiler.get(kernel.module, architecture, stop);
    return kernel;
  }
};

ProgramCode::ProgramCode(int architecture, Compiler& compiler)
    : modules_(new Modules{.architecture = architecture, .compiler = compiler}) {}

ProgramCode::~ProgramCode() = default;

uint32_t ProgramCode::add(const RegisteredModule& module) {
  const std::scoped_lock lock(modules_->mutex);
  if (const Modules::Part* part = modules_->findPart(module)) return modules_->addOwn(module.object, *part);
  return modules_->addForeign(module);
}

uint32_t ProgramCode::addScriptKernel(const std::string& ptx, const std::string& path, const std::string& compiler) {
  const std::scoped_lock lock(modules_->mutex);
  return modules_->numberOf(contentHash(ptx) + path, [&] {
    Modules::Module module{.object = path};
    module.outline = ptx::outlineOf(ptx);
    module.compiler = compiler;
    module.scriptPtx = ptx;
    return module;
  });
}

const ptx::Module& ProgramCode::parsed(uint32_t module) {
  const std::scoped_lock lock(modules_->mutex);
  Modules::Module& found = modules_->at(module);
  if (!found.parsed) found.parsed = ptx::parse(found.outline.text(), kMainFileName);
  return found.parsed.value();
}

const ProgramKernel& ProgramCode::kernel(uint32_t module, const std::string& entry, const std::stop_token& stop) {
  const std::scoped_lock lock(modules_->mutex);
  Modules::Module& found = modules_->at(module);
  if (const auto known = found.kernels.find(entry); known != found.kernels.end()) return known->second;
  const ptx::Item* item = found.outline.findEntry(entry);
  if (item == nullptr) fail("{} has no PTX of the kernel {}", found.object, demangle(entry));
  return found.kernels.emplace(entry, modules_->compile(found, *item, stop)).first->second;
}

}  // namespace warpdial
