// The structure of a module: directives, functions, scopes and source lines.
#include <set>
#include <tuple>

#include "engine/base/error.h"
#include "engine/ptx/operands.h"

namespace warpdial::ptx {
namespace {

/// Each line of PTX has a copy of its source's path.
constexpr size_t kLongestPath = 1024;

/// The `{ }` blocks of one function. Inline PTX declares the same names in one block after another.
class Scopes {
 public:
  size_t current() const { return current_; }
  void open() {
    scopes_.push_back({.parent = current_});
    current_ = scopes_.size() - 1;
  }
  void close() { current_ = scopes_[current_].parent; }

  std::string declareSymbol(std::string_view name) {
    scopes_[current_].symbols.emplace(name);
    return unique(name, current_);
  }
  /// `elements` is 1 unless the register is a vector.
  void declareRegister(std::string_view name, unsigned elements) {
    scopes_[current_].registers.emplace(name, elements);
  }
  void declareRegisterRange(std::string_view prefix, unsigned elements) {
    scopes_[current_].ranges.emplace(prefix, elements);
  }

  void resolve(Operand& operand, size_t scope) const {
    for (Operand& part : operand.parts) resolve(part, scope);
    if (operand.kind != Operand::Kind::Symbol) return;
    const std::string_view whole = operand.name;
    const std::string_view name = whole.substr(0, whole.find('.'));
    const std::string_view prefix = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (;; scope = scopes_[scope].parent) {
      const Scope& names = scopes_[scope];
      unsigned elements = 0;
      if (const auto range = names.ranges.find(prefix); prefix != name && range != names.ranges.end())
        elements = range->second;
      if (const auto found = names.registers.find(name); found != names.registers.end()) elements = found->second;
      if (elements != 0) {
        operand.selector = whole.substr(std::min(name.size() + 1, whole.size()));
        operand.name = unique(name, scope);
        operand.kind = Operand::Kind::Register;
        if (elements > 1) splitVector(operand, elements);
        return;
      }
      if (names.symbols.contains(whole) || scope == 0) break;
    }
    operand.name = unique(whole, scope);
  }

 private:
  using NameSet = std::set<std::string, std::less<>>;
  struct Scope {
    size_t parent = 0;
    NameSet symbols;
    std::map<std::string, unsigned, std::less<>> registers;
    std::map<std::string, unsigned, std::less<>> ranges;
  };

  /// Each element of a vector register is a register of its own, and the whole vector is the list of them.
  static void splitVector(Operand& vector, unsigned elements) {
    constexpr std::string_view kElements = "xyzwrgba";
    const auto element = [&](size_t index) {
      Operand part;
      part.kind = Operand::Kind::Register;
      part.name = fmt::format("{}.{}", vector.name, kElements[index % 4]);
      return part;
    };
    if (vector.selector.size() == 1 && kElements.find(vector.selector) != std::string_view::npos) {
      vector = element(kElements.find(vector.selector));
    } else if (vector.selector.empty()) {
      for (size_t i = 0; i < elements; ++i) vector.parts.push_back(element(i));
      vector.kind = Operand::Kind::List;
    }
  }

  static std::string unique(std::string_view name, size_t scope) {
    if (scope == 0) return std::string(name);
    return fmt::format("{}#{}", name, scope);
  }

  std::vector<Scope> scopes_{1};
  size_t current_ = 0;
};

/// The `.loc` directives. Files are named at the module's end, so lines are settled only then.
class Locations {
 public:
  /// The index of the location in force; 0 is "none".
  int current() const { return current_; }
  uint64_t place() const { return place_; }
  void startFunction() { current_ = 0; }

  void parse(Lexer& lexer) {
    const Place place = parsePlace(lexer);
    int caller = 0;
    while (lexer.accept(",")) {
      if (lexer.accept("inlined_at")) {
        const Place call = parsePlace(lexer);
        if (!latest_.contains(call)) add(call, 0);
        caller = latest_[call];
      } else {
        lexer.expectWord();
        parseOperand(lexer);
      }
    }
    const int added = add(place, caller);
    if (place[1] != 0 || caller != 0) current_ = added;
    place_ = 0;
    if (place[1] != 0) place_ = all_[added].path;
  }

  std::pair<int, int> lineAndColumnIn(const std::set<uint64_t>& files, int location) const {
    for (; location != 0; location = all_[location].caller) {
      const Place& place = all_[location].place;
      if (files.contains(place[0]) && place[1] != 0) return {static_cast<int>(place[1]), static_cast<int>(place[2])};
    }
    return {0, 0};
  }

  /// The file and the line of the outermost call, which is in the code as its author sees it.
  std::pair<uint64_t, int> outermost(int location) const {
    while (all_[location].caller != 0) location = all_[location].caller;
    return {all_[location].place[0], static_cast<int>(all_[location].place[1])};
  }

 private:
  using Place = std::array<uint64_t, 3>;  // File, line, column.
  struct Location {
    Place place{};
    int caller = 0;
    uint64_t path = 0;  ///< A hash of the place and those of its callers.
  };

  static Place parsePlace(Lexer& lexer) {
    return {lexer.expectInteger(), lexer.expectInteger(), lexer.expectInteger()};
  }
  int add(const Place& place, int caller) {
    all_.push_back({.place = place,
                    .caller = caller,
                    .path = ((all_[caller].path * 31 + place[0]) * 1'000'003 + place[1]) * 1009 + place[2]});
    return latest_[place] = static_cast<int>(all_.size() - 1);
  }

  std::vector<Location> all_{1};
  std::map<Place, int> latest_;
  int current_ = 0;
  uint64_t place_ = 0;
};

class Parser {
 public:
  Parser(std::string_view text, std::string_view mainFile) : lexer_(text), mainFile_(mainFile) {}

  Module parseModule() {
    while (lexer_.peek().kind != Token::Kind::End) parseDirective();
    for (Function& function : module_.functions) {
      for (Instruction& instruction : function.instructions) {
        if (mainFile_.empty()) {
          const auto [file, line] = locations_.outermost(instruction.line);
          if (const auto path = files_.find(file); path != files_.end() && line > 0)
            module_.sourceLines[instruction.ptxLine] = {.file = path->second, .line = line};
          instruction.line = instruction.ptxLine;
          instruction.column = 1;
        } else {
          std::tie(instruction.line, instruction.column) =
              locations_.lineAndColumnIn(mainFileIndices_, instruction.line);
        }
      }
    }
    return std::move(module_);
  }

 private:
  std::optional<StateSpace> acceptStateSpace() {
    const std::string_view text = lexer_.peek().text;
    if (!text.starts_with('.')) return std::nullopt;
    const auto space = kStateSpaceNames.find(text.substr(1));
    if (space) lexer_.take();
    return space;
  }

  void skipPast(std::string_view text) {
    while (!lexer_.accept(text)) lexer_.take();
  }

  void parseDirective() {
    if (const auto space = acceptStateSpace()) {
      for (Variable& variable : parseVariables(lexer_, *space, false)) module_.variables.push_back(std::move(variable));
      lexer_.expect(";");
      return;
    }
    if (!lexer_.peek().text.starts_with('.')) lexer_.unexpected("a directive");
    const Token token = lexer_.take();
    const std::string_view name = token.text;
    if (name == ".entry" || name == ".func") {
      parseFunction(name == ".entry");
    } else if (name == ".file") {
      const uint64_t index = lexer_.expectInteger();
      const std::string_view path = lexer_.take().text;
      if (path.substr(path.rfind('/') + 1) == mainFile_) mainFileIndices_.insert(index);
      if (path.size() <= kLongestPath) files_[index] = unescaped(path);
      lexer_.skipLine(token.line);
    } else if (name == ".version" || name == ".target" || name == ".address_size") {
      lexer_.skipLine(token.line);
    } else if (name == ".section") {
      skipPast("}");
    } else if (name != ".visible" && name != ".extern" && name != ".weak" && name != ".common") {
      skipPast(";");
    }
  }

  /// Sets `inRegisters` if one of them is a register.
  std::vector<Variable> parseParameters(bool& inRegisters) {
    std::vector<Variable> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      if (!parameters.empty()) lexer_.expect(",");
      if (lexer_.accept(".reg")) {
        inRegisters = true;
      } else {
        lexer_.expect(".param");
      }
      parameters.push_back(parseVariables(lexer_, StateSpace::Param, true).front());
    }
    return parameters;
  }

  Dim3 parseExtent() {
    Dim3 extent;
    for (unsigned axis = 0; axis < 3 && (axis == 0 || lexer_.accept(",")); ++axis) {
      extent[axis] = static_cast<uint32_t>(lexer_.expectInteger());
    }
    return extent;
  }

  void parseFunction(bool isEntry) {
    Function function;
    function.isEntry = isEntry;
    bool inRegisters = false;
    function.results = parseParameters(inRegisters);
    function.name = lexer_.expectWord();
    function.parameters = parseParameters(inRegisters);
    while (!lexer_.accept("{")) {
      const std::string_view word = lexer_.take().text;
      if (word == ";") return;
      if (word == ".maxntid") function.maxBlock = parseExtent();
      if (word == ".reqntid") function.requiredBlock = parseExtent();
      if (word == ".reqnctapercluster") function.requiredCluster = parseExtent();
      if (word == ".maxclusterrank") function.maxClusterBlocks = parseExtent().x;
      if (word == ".explicitcluster") function.needsCluster = true;
      if (word == ".pragma") skipPast(";");
    }
    parseBody(function);
    // No compiler passes arguments in registers. A call of such a function is as unknown as that of a missing one.
    if (!inRegisters) module_.functions.push_back(std::move(function));
  }

  void parseBody(Function& function) {
    Scopes scopes;
    std::vector<size_t> scopeOfInstruction;
    locations_.startFunction();
    while (true) {
      if (lexer_.accept("{")) {
        scopes.open();
      } else if (lexer_.accept("}")) {
        if (scopes.current() == 0) break;
        scopes.close();
      } else if (!lexer_.accept(";")) {
        parseStatement(function, scopes);
        scopeOfInstruction.resize(function.instructions.size(), scopes.current());
      }
    }
    // A label may be used before it is declared, so names are resolved last.
    for (size_t i = 0; i < function.instructions.size(); ++i) {
      Instruction& instruction = function.instructions[i];
      if (instruction.guard) scopes.resolve(*instruction.guard, scopeOfInstruction[i]);
      for (Operand& operand : instruction.operands) scopes.resolve(operand, scopeOfInstruction[i]);
    }
  }

  void parseRegisters(Function& function, Scopes& scopes) {
    bool predicates = false;
    unsigned elements = 1;
    while (lexer_.peek().text.starts_with('.')) {
      const std::string_view word = lexer_.take().text;
      predicates = word.ends_with(".pred");
      if (word.find(".v2") != std::string_view::npos) elements = 2;
      if (word.find(".v4") != std::string_view::npos) elements = 4;
    }
    do {
      const std::string_view name = lexer_.expectWord();
      if (predicates) function.predicates.emplace(name.substr(0, name.find_last_not_of("0123456789") + 1));
      if (lexer_.accept("<")) {
        scopes.declareRegisterRange(name, elements);
        skipPast(">");
      } else {
        scopes.declareRegister(name, elements);
      }
    } while (lexer_.accept(","));
  }

  void parseStatement(Function& function, Scopes& scopes) {
    const std::string_view first = lexer_.peek().text;
    if (const auto space = acceptStateSpace()) {
      for (Variable& variable : parseVariables(lexer_, *space, false)) {
        variable.name = scopes.declareSymbol(variable.name);
        function.variables.push_back(std::move(variable));
      }
    } else if (first == ".reg" || first.starts_with(".reg.")) {
      parseRegisters(function, scopes);
    } else if (lexer_.accept(".loc")) {
      locations_.parse(lexer_);
    } else if (first.starts_with('.')) {
      skipPast(";");
    } else {
      parseLabelOrInstruction(function, scopes);
    }
  }

  void parseLabelOrInstruction(Function& function, Scopes& scopes) {
    Instruction instruction;
    instruction.ptxLine = lexer_.peek().line;
    instruction.line = locations_.current();
    instruction.place = locations_.place();
    if (mainFile_.empty()) instruction.place = instruction.ptxLine;
    if (lexer_.accept("@")) instruction.guard = parseOperand(lexer_);
    std::string word(lexer_.expectWord());
    if (lexer_.accept(":")) {
      const std::string label = scopes.declareSymbol(word);
      function.labels[label] = function.instructions.size();
      for (bool more = lexer_.accept(".branchtargets"); more; more = lexer_.accept(","))
        function.branchTargets[label].push_back(parseOperand(lexer_));
      return;
    }
    while (lexer_.peek().text.starts_with('.')) word += lexer_.take().text;
    const auto parts = split(word, '.');
    instruction.opcode = parts[0];
    instruction.modifiers.assign(parts.begin() + 1, parts.end());
    const Lexer atOperands = lexer_;
    try {
      while (!lexer_.accept(";")) {
        if (!instruction.operands.empty()) lexer_.expect(",");
        instruction.operands.push_back(parseOperand(lexer_));
      }
    } catch (const Error&) {
      // A later PTX may have a new syntax. With its whole name as its opcode, the instruction is one that nothing
      // knows, which matters only if a thread reaches it.
      lexer_ = atOperands;
      if (!skipOperands()) throw;
      instruction.opcode = word;
      instruction.modifiers.clear();
      instruction.operands.clear();
    }
    function.instructions.push_back(std::move(instruction));
  }

  /// False if the statement has no end of its own, or a bracket that is not matched.
  bool skipOperands() {
    int depth = 0;
    while (depth >= 0 && lexer_.peek().kind != Token::Kind::End) {
      const std::string_view text = lexer_.take().text;
      if (text == ";") return depth == 0;
      if (text == "{" || text == "[" || text == "(") ++depth;
      if (text == "}" || text == "]" || text == ")") --depth;
    }
    return false;
  }

  Lexer lexer_;
  std::string_view mainFile_;
  std::set<uint64_t> mainFileIndices_;  ///< A linked module has a header once for each file that includes it.
  std::map<uint64_t, std::string> files_;
  Locations locations_;
  Module module_;
};

}  // namespace

Module parse(std::string_view text, std::string_view mainFile) { return Parser(text, mainFile).parseModule(); }

}  // namespace warpdial::ptx
