#include "engine/exercise/answer_build.h"

#include "engine/compile/diagnostics.h"
#include "engine/exercise/case_launch.h"
#include "engine/exercise/plain_mistakes.h"
#include "engine/platform/system.h"
#include "engine/propose/instances.h"

namespace warpdial {
namespace {

constexpr size_t kMostAnswerCompiles = 4;

bool isWholeNumber(const Parameter& parameter) {
  return parameter.kind == Parameter::Kind::Signed || parameter.kind == Parameter::Kind::Unsigned;
}

/// The launch passes a number in whatever width the answer declares, but a buffer's elements are what they are.
bool takesSameValues(const Parameter& own, const Parameter& model) {
  using Kind = Parameter::Kind;
  if (isWholeNumber(model)) return isWholeNumber(own) && own.bytes >= std::min<uint64_t>(model.bytes, 4);
  if (model.kind == Kind::Single) return own.kind == Kind::Single || own.kind == Kind::Double;
  if (own.kind != model.kind || own.bytes != model.bytes) return false;
  if (own.kind != Kind::Pointer || !own.holdsNumbers || !model.holdsNumbers) return true;
  const bool areIntegers = own.element < ElementType::F16 && model.element < ElementType::F16;
  return own.element == model.element || (areIntegers && elementBytes(own.element) == elementBytes(model.element));
}

/// Empty where the kernel fits.
std::string misfitOf(const CompiledKernel& kernel, const std::vector<WantedParameter>& wanted) {
  if (kernel.parameters.size() != wanted.size())
    return fmt::format("{} has {}, not {}", kernel.name, counted(kernel.parameters.size(), "parameter"), wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const Parameter& own = kernel.parameters[i];
    if (!takesSameValues(own, wanted[i].model))
      return fmt::format("parameter {}, {}, has the type {}", i + 1, own.name, own.type);
    if (own.readOnly && wanted[i].isOutput)
      return fmt::format("parameter {}, {}, is const, but the result goes there", i + 1, own.name);
  }
  return {};
}

AnswerFault compileFault(const CompileError& error, const Program& program) {
  constexpr std::string_view kAtEnd = "At end of source: error: ";
  if (error.has(Diagnostic::Kind::TooMuchSharedMemory))
    return AnswerFault(fmt::format("It does not compile: {}.", error.what()));
  // Only the compiler's own sentence is passed on, and none of the lines that it quotes.
  Diagnostic first{.message = firstProblemIn(error.what())};
  if (const auto own = error.inFile(program.fileName); !own.empty()) {
    first = own.front();
  } else if (!error.diagnostics().empty() && !error.diagnostics().front().message.empty()) {
    first = error.diagnostics().front();
    first.line = 0;
  }
  if (first.kind == Diagnostic::Kind::UnresolvedFunction)
    first.message = demangle(first.name) + " is declared, but this file does not define it";
  if (first.message.starts_with(kAtEnd)) {
    first.message = first.message.substr(kAtEnd.size()) + " at the end of the file";
    first.line = static_cast<int>(linesOf(program.source).size());
  }
  std::string message = fmt::format("It does not compile: {}.", first.message);
  for (const Diagnostic& diagnostic : error.diagnostics()) {
    if (diagnostic.kind != Diagnostic::Kind::MissingHeader) continue;
    message += fmt::format(" An answer is one file, so {} was not read.", diagnostic.name);
    break;
  }
  return AnswerFault(message, first.line);
}

AnswerFault missingKernelFault(const Exercise& exercise, const source::Unit& unit, const KernelCompiler& compile,
                               int architecture) {
  const std::vector<std::string> others = propose::kernelNames(unit);
  // A mistake in the kernel's head can hide it. The compiler then says more than that there is none.
  try {
    if (others.empty() && unit.tokens().mentions({"__global__"})) compile(unit.program(), architecture);
  } catch (const CompileError& error) {
    return compileFault(error, unit.program());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has no kernel indeed.
  }
  std::string has = "no kernel";
  if (!others.empty()) has = fmt::format("no kernel named {}, only {:.100}", exercise.kernel, join(others, ", "));
  std::string message = fmt::format("It has {}. The exercise asks for {}.", has, exercise.signature);
  const auto& includes = unit.text().includes;
  const auto unread =
      std::ranges::find_if(includes, [](const source::Include& one) { return one.quoted && !one.target; });
  if (unread != includes.end())
    message += fmt::format(" An answer is one file, so {:.100} was not read.", unread->name);
  return AnswerFault(message);
}

/// The names to compile it by, the likeliest first. A template has several.
std::vector<std::string> candidateKernels(const Exercise& exercise, const source::Unit& unit, source::Target target) {
  std::vector<std::string> names;
  for (const propose::Instance& instance : propose::instancesOf(unit, "", target)) {
    const std::string name = instance.name(exercise.kernel);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

/// The mangled names of the functions that were compiled beside the kernel, under its name.
std::vector<std::string> overloadsBeside(const CompiledKernel& kernel) {
  std::vector<std::string> names;
  for (const ptx::Function& function : kernel.module.functions) {
    if (function.isEntry && function.name != kernel.entryName && kernelName(function) == kernel.name)
      names.push_back(function.name);
  }
  return names;
}

}  // namespace

AnswerBuild buildAnswer(const Exercise& exercise, const std::string& source,
                        const std::optional<std::vector<WantedParameter>>& wanted, const KernelCompiler& compile,
                        int architecture) {
  if (source.size() > kMostAnswerBytes)
    throw AnswerFault(fmt::format("It is over the limit of {}.", formatBytes(kMostAnswerBytes)));
  if (trim(source).empty()) throw AnswerFault("It is empty.");
  Program program = programOfAnswer(exercise, source);
  std::optional<AnswerFault> firstFault;
  try {
    const source::Unit unit(program, targetFor(architecture));
    if (unit.kernelsNamed(exercise.kernel).empty()) throw missingKernelFault(exercise, unit, compile, architecture);
    std::vector<std::string> names = candidateKernels(exercise, unit, targetFor(architecture));
    for (size_t i = 0; i < std::min(names.size(), kMostAnswerCompiles); ++i) {
      program.kernel = names[i];
      try {
        const auto kernel = compile(program, architecture);
        if (const auto mistake = findPlainMistake(unit, *kernel)) throw AnswerFault(*mistake);
        const std::string misfit = wanted ? misfitOf(*kernel, *wanted) : "";
        if (misfit.empty()) return {.program = program, .kernel = kernel};
        const source::Declaration* declaration = declarationOf(kernel->entry(), unit);
        if (!firstFault)
          firstFault.emplace(fmt::format("Wrong parameters: {}. The exercise asks for {}.", misfit, exercise.signature),
                             declaration != nullptr ? declaration->tokens[0].line : 0);
        if (i == 0) std::ranges::move(overloadsBeside(*kernel), std::back_inserter(names));
      } catch (const CompileError& error) {
        if (!firstFault) firstFault = compileFault(error, program);
      }
    }
  } catch (const AnswerFault&) {
    throw;
  } catch (const Error& error) {
    throw AnswerFault(fmt::format("It does not compile: {}.", error.what()));
  }
  throw AnswerFault(firstFault.value());
}

}  // namespace warpdial
