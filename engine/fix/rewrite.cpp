#include "engine/fix/rewrite.h"

#include <fmt/core.h>

#include "engine/fix/other_kernels.h"
#include "engine/source/launches.h"

namespace warpdial::fix {
namespace {

using source::Declaration;
using source::Declarator;
using source::Token;
using source::Tokens;

constexpr size_t kMostViews = 32;

/// The statement that holds the token at `at`, without its semicolon.
Tokens statementAround(Tokens scope, size_t at) {
  size_t start = at;
  while (start > 0 && !scope[start - 1].isOneOf({";", "{", "}"})) --start;
  return scope.slice(start, scope.find({";"}, start));
}

/// Whether the expression needs brackets as an operand of `+` or, with `besideProduct`, of `*`.
bool bindsLoosely(Tokens expression, bool besideProduct) {
  if (besideProduct && expression.find({"+", "-", "*", "/", "%"}) < expression.size()) return true;
  return expression.find({"<<", ">", "<", "&", "|", "^", "?"}) < expression.size();
}

/// The opening and closing brackets to put round an expression. Both are empty where none are needed.
std::pair<std::string, std::string> bracketsIf(bool needed) {
  if (needed) return {"(", ")"};
  return {};
}

std::string swizzleTerm(const Layout& layout, const std::string& row, uint64_t rowsAlike) {
  std::string term = row;
  if (rowsAlike != 1) term += fmt::format(" / {}", rowsAlike);
  term += fmt::format(" % {}", layout.patterns);
  if (layout.group != 1) term += fmt::format(" * {}", layout.group);
  return term;
}

/// `Layout::place` as source code, for an index `i`.
std::string placeExpression(const Layout& layout) {
  if (layout.padding == 0) return fmt::format("i ^ ({})", swizzleTerm(layout, "i", layout.row * layout.rowsAlike));
  if (layout.padding == 1) return fmt::format("i + i / {}", layout.row);
  return fmt::format("i + i / {} * {}", layout.row, layout.padding);
}

/// Where a new function can go before the declaration that starts at `first`: above its `//` comments, if it has any.
size_t offsetAbove(const std::string& source, const Token& first) {
  if (!first.startsLine || first.from == 0) return first.from;
  size_t line = source.rfind('\n', first.from - 1) + 1;
  while (line >= 2) {
    const size_t above = source.rfind('\n', line - 2) + 1;
    if (source.compare(above, 2, "//") != 0) break;
    line = above;
  }
  return line;
}

}  // namespace

class SharedArray::Editor {
 public:
  Editor(const SharedArray& array, const Layout& layout) : array_(array), unit_(*array.unit_), layout_(layout) {}

  std::optional<Insertions> run() {
    if (!array_.shape_.row) {
      rewriteFlat();
    } else if (layout_.padding != 0) {
      for (const View& view : array_.views_) padExtent(view.lastExtent);
      padMatrixStrides();
    } else {
      possible_ = !variesByInstance(unit_, *array_.kernel_, array_.declarator_.extents.back());
      swizzleRows();
    }
    const bool padsAlias = layout_.padding != 0 && array_.hasAliasedType_;
    const bool sound =
        possible_ && !padsAlias && !insertions_.empty() && !splitsOtherKernel(unit_, *array_.kernel_, wrapped_);
    if (!sound) return std::nullopt;
    return insertions_;
  }

 private:
  size_t offsetOf(const Token& token) {
    const auto offset = unit_.offsetInSource(token);
    possible_ = possible_ && offset;
    return offset.value_or(0);
  }

  /// The offset of the bracket that follows, which broken code may lack.
  size_t endOf(Tokens inside) {
    const Tokens all = unit_.tokens();
    return offsetOf(all[all.indexOf(inside) + inside.size()]);
  }

  /// Inserts text just inside a pair of brackets. A macro's body is met once for each use, and changed once.
  void wrap(Tokens inside, const std::string& before, const std::string& after) {
    if (inside.empty()) return;
    const size_t open = offsetOf(*(&inside[0] - 1));
    if (!wrapped_.insert(open).second) return;
    insertions_[open + 1].insert(0, before);
    insertions_[endOf(inside)] += after;
  }

  std::string textOf(Tokens inside) {
    const size_t from = offsetOf(*(&inside[0] - 1)) + 1;
    const size_t to = std::max(from, endOf(inside));
    std::string text(trim(
        std::string_view(unit_.program().source).substr(std::min(from, unit_.program().source.size()), to - from)));
    if (bindsLoosely(inside, true) || isInMacro(inside) || text.find(' ') != std::string::npos) return '(' + text + ')';
    return text;
  }

  /// Another use of the macro may put any expression there.
  bool isInMacro(Tokens inside) {
    const Token& open = *(&inside[0] - 1);
    return offsetOf(open) != open.from;
  }

  /// wmma is told the length of a row by the caller.
  void padMatrixStrides() {
    constexpr uint64_t kStrideBytes = 16;
    for (const View& view : array_.views_) {
      for (size_t at = 0; at < view.scope.size(); ++at) {
        if (!view.scope[at].isOneOf({"load_matrix_sync", "store_matrix_sync"})) continue;
        const auto arguments = view.scope.inside(at + 1).items();
        if (arguments.size() < 3 || !arguments[1].mentions({view.name})) continue;
        possible_ = possible_ && layout_.padding * array_.shape_.elementBytes % kStrideBytes == 0;
        padExtent(arguments[2]);
      }
    }
  }

  /// Visits each use of the array that has at least that many subscripts.
  void forEachUse(size_t subscripts, auto visit) {
    for (const View& view : array_.views_) {
      const Tokens scope = view.scope;
      for (size_t at = 0; at < scope.size(); ++at) {
        if (scope[at] != view.name || &scope[at] == view.declared || scope[at - 1].isOneOf({".", "->"})) continue;
        std::vector<Tokens> indices;
        for (size_t open = at + 1;
             scope[open] == "[" && scope.closing(open) < scope.size() && !scope.inside(open).empty();
             open = scope.closing(open) + 1)
          indices.push_back(scope.inside(open));
        const bool startsView = scope[at - 1] == "&" && std::ranges::any_of(array_.views_, [&](const View& other) {
                                  return other.declared == &scope[at - 3];
                                });
        if (indices.size() >= subscripts && !startsView) visit(view, indices);
      }
    }
  }

  void padExtent(Tokens extent) {
    const auto [open, close] = bracketsIf(bindsLoosely(extent, false));
    wrap(extent, open, fmt::format("{} + {}", close, layout_.padding));
  }

  void swizzleRows() {
    const size_t rank = array_.declarator_.extents.size();
    forEachUse(rank, [&](const View& /*view*/, const std::vector<Tokens>& indices) {
      const Tokens column = indices[rank - 1];
      const auto [open, close] = bracketsIf(bindsLoosely(column, true) || isInMacro(column));
      const std::string term = swizzleTerm(layout_, textOf(indices[rank - 2]), layout_.rowsAlike);
      wrap(column, open, fmt::format("{} ^ ({})", close, term));
    });
  }

  void rewriteFlat() {
    const std::string name(array_.declarator_.name);
    std::string helper = name + "_index";
    while (!unit_.named(helper).empty()) helper += '2';
    const Token* first = &array_.kernel_->tokens[0];
    forEachUse(1, [&](const View& view, const std::vector<Tokens>& indices) {
      first = std::min(first, &unit_.around(indices[0][0])->tokens[0]);
      if (view.atStart) {
        wrap(indices[0], helper + '(', ")");
        return;
      }
      // The layout is the whole array's, so a pointer into its middle counts from the array's start.
      const std::string lead = fmt::format("({0} - decltype(+{0})({1}))", view.name, name);
      const auto [open, close] = bracketsIf(bindsLoosely(indices[0], false));
      wrap(indices[0], fmt::format("{}({} + {}", helper, lead, open), fmt::format("{}) - {}", close, lead));
    });
    possible_ = possible_ && !insertions_.empty() && first->file == 0;
    if (layout_.padding != 0 && !array_.isDynamic()) wrap(array_.declarator_.extents[0], helper + '(', ")");
    if (layout_.padding != 0 && array_.isDynamic()) padLaunches();

    if (!possible_) return;
    insertions_[offsetAbove(unit_.program().source, *first)].insert(
        0, fmt::format("// Spreads the rows of {} over the banks.\n__host__ __device__ constexpr int {}(unsigned i) {{ "
                       "return {}; }}\n\n",
                       name, helper, placeExpression(layout_)));
  }

  void padLaunches() {
    for (const source::LaunchSite& site : findLaunches(unit_, *array_.kernel_)) {
      const Tokens bytes = site.sharedBytes;
      if (bytes.empty() || bytes[0].file != 0) continue;
      insertions_[bytes[0].from] = "(";
      insertions_[bytes.back().to] = fmt::format(") * {} / {}", layout_.row + layout_.padding, layout_.row);
    }
  }

  const SharedArray& array_;
  const source::Unit& unit_;
  const Layout& layout_;
  Insertions insertions_;
  std::set<size_t> wrapped_;
  bool possible_ = true;
};

std::optional<SharedArray> SharedArray::find(const source::Unit& unit, const Declaration& kernel,
                                             const source::TemplateValues& values, std::string_view name) {
  for (const Declaration* declaration : unit.neededBy({&kernel})) {
    const Tokens tokens = declaration->tokens;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at] != name || !tokens[at + 1].isOneOf({"[", ";", ","}) ||
          !statementAround(tokens, at).mentions({"__shared__"}))
        continue;
      const auto declarators = source::readDeclarators(statementAround(tokens, at));
      const auto own = std::ranges::find(declarators, name, &Declarator::name);
      SharedArray array;
      std::tie(array.unit_, array.kernel_) = std::pair(&unit, &kernel);
      if (own == declarators.end() || !array.readShape(*own, values, tokens)) continue;
      const Tokens scope = declaration->body ? tokens : kernel.tokens;
      array.views_.push_back(
          {.name = name, .scope = scope, .declared = &tokens[at], .lastExtent = array.declarator_.extents.back()});
      if (declaration != &kernel && declaration->body && array.isDynamic()) array.followProvider(*declaration);
      array.followViews(values);
      return array;
    }
  }
  return std::nullopt;
}

bool SharedArray::readShape(const Declarator& own, const source::TemplateValues& values, Tokens context) {
  declarator_ = own;
  std::vector<const Declaration*> aliases;
  if (own.extents.empty()) aliases = unit_->named(Tokens(own.type).back().text);
  for (const Declaration* alias : aliases) {
    const auto declarators = source::readDeclarators(alias->head);
    if (alias->head[0] != "typedef" || declarators.size() != 1) continue;
    std::tie(declarator_.type, declarator_.extents) = std::tie(declarators[0].type, declarators[0].extents);
    hasAliasedType_ = true;
  }
  const auto element = source::describeType(*unit_, declarator_.type, values);
  if (declarator_.extents.empty() || (!isDynamic() && (!element || element->bytes == 0))) return false;
  shape_.elementBytes = 1;
  if (element && element->bytes > 0) shape_.elementBytes = element->bytes;
  if (declarator_.extents.size() == 1) return true;
  const auto row = source::constantValue(*unit_, declarator_.extents.back(), values, context);
  shape_.row = row.value_or(0);
  return row > 0;
}

/// A class or a function that hands out the dynamic memory, as in `T* tile = SharedMemory<T>();`.
void SharedArray::followProvider(const Declaration& provider) {
  const Tokens scope = kernel_->tokens;
  const size_t known = views_.size();
  std::string_view object = provider.name;
  for (size_t at = 0; at < scope.size(); ++at) {
    if (scope[at] != provider.name && scope[at] != object) continue;
    for (const Declarator& declared : source::readDeclarators(statementAround(scope, at))) {
      if (Tokens(declared.type).mentions({provider.name})) object = declared.name;
      if (views_.size() == known && declared.initialiser.mentions({object}))
        views_.push_back({.name = object, .scope = scope});
    }
  }
  if (views_.size() > known) shape_.elementBytes = 1;
}

void SharedArray::followViews(const source::TemplateValues& values) {
  for (size_t i = 0; i < views_.size() && views_.size() < kMostViews; ++i) {
    const View view = views_[i];
    for (size_t at = 0; at < view.scope.size(); ++at) {
      if (view.scope[at] != view.name || &view.scope[at] == view.declared) continue;
      if (view.scope[at - 1].isOneOf({"(", ","}) && view.scope[at + 1].isOneOf({")", ","})) followCall(view, at);
      if (shape_.row) continue;
      for (const Declarator& pointer : source::readDeclarators(statementAround(view.scope, at))) {
        const Tokens value = pointer.initialiser;
        const bool known =
            std::ranges::any_of(views_, [&](const View& other) { return other.declared == &value[0] - 2; });
        if (known || !value.mentions({view.name}) || !Tokens(pointer.type).mentions({"*"})) continue;
        const bool atStart = view.atStart && !value.mentions({"+", "["});
        views_.push_back({.name = pointer.name, .scope = view.scope, .declared = &value[0] - 2, .atStart = atStart});
        // Bytes that are declared only to be cast have the elements of what they are cast to.
        const auto type = source::describeType(*unit_, pointer.type, values);
        if (shape_.elementBytes == 1 && type && type->target && type->target->bytes > 0)
          shape_.elementBytes = type->target->bytes;
      }
    }
  }
}

void SharedArray::followCall(const View& view, size_t at) {
  const Tokens scope = view.scope;
  size_t open = at;
  while (open > 0 && (scope[open] != "(" || scope.closing(open) <= at)) --open;
  const auto arguments = scope.inside(open).items();
  const size_t position =
      std::ranges::find(arguments, &scope[at], [](Tokens argument) { return &argument[0]; }) - arguments.begin();
  for (const Declaration* function : unit_->named(scope[open - 1].text)) {
    const auto parameters = function->parameters.items(true);
    if (!function->body || position >= parameters.size() || parameters[position].empty()) continue;
    const Tokens parameter = parameters[position];
    if (std::ranges::any_of(views_, [&](const View& other) { return other.declared == &parameter[0]; })) continue;
    size_t last = parameter.size();
    while (last > 0 && parameter[--last] != "[") {
    }
    Tokens lastExtent;
    if (last > 0) lastExtent = parameter.inside(last);
    views_.push_back({.name = source::readDeclarators(parameter).front().name,
                      .scope = *function->body,
                      .declared = &parameter[0],
                      .atStart = view.atStart,
                      .lastExtent = lastExtent});
  }
}

std::optional<Insertions> SharedArray::rewrite(const Layout& layout) const { return Editor(*this, layout).run(); }

}  // namespace warpdial::fix
