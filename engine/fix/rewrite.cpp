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

bool bindsLoosely(Tokens expression, bool besideProduct) {
  const size_t found = besideProduct ? expression.find({"+", "-", "*", "/", "%", "<<", ">", "<", "&", "|", "^", "?"})
                                     : expression.find({"<<", ">", "<", "&", "|", "^", "?"});
  return found < expression.size();
}

std::string swizzleTerm(const Layout& layout, const std::string& row, uint64_t rowsAlike) {
  return fmt::format("{}{} % {}{}", row, rowsAlike == 1 ? "" : fmt::format(" / {}", rowsAlike), layout.patterns,
                     layout.group == 1 ? "" : fmt::format(" * {}", layout.group));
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
    return sound ? std::optional(insertions_) : std::nullopt;
  }

 private:
  size_t offsetOf(const Token& token) {
    const auto offset = unit_.offsetInSource(token);
    possible_ = possible_ && offset;
    return offset.value_or(0);
  }

  /// Of the bracket that follows, which broken code may lack.
  size_t endOf(Tokens inside) {
    const Tokens all = unit_.tokens();
    return offsetOf(all[all.indexOf(inside) + inside.size()]);
  }

  /// Just inside a pair of brackets. A macro's body is met once for each use, and changed once.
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
    const std::string text(trim(
        std::string_view(unit_.program().source).substr(std::min(from, unit_.program().source.size()), to - from)));
    return bindsLoosely(inside, true) || isInMacro(inside) || text.find(' ') != std::string::npos ? '(' + text + ')'
                                                                                                  : text;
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

  /// With its subscripts, where there are that many.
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
    const bool loose = bindsLoosely(extent, false);
    wrap(extent, loose ? "(" : "", fmt::format("{} + {}", loose ? ")" : "", layout_.padding));
  }

  void swizzleRows() {
    const size_t rank = array_.declarator_.extents.size();
    forEachUse(rank, [&](const View& /*view*/, const std::vector<Tokens>& indices) {
      const bool loose = bindsLoosely(indices[rank - 1], true) || isInMacro(indices[rank - 1]);
      wrap(indices[rank - 1], loose ? "(" : "",
           fmt::format("{} ^ ({})", loose ? ")" : "",
                       swizzleTerm(layout_, textOf(indices[rank - 2]), layout_.rowsAlike)));
    });
  }

  void rewriteFlat() {
    const std::string name(array_.declarator_.name);
    std::string helper = name + "_index";
    while (!unit_.named(helper).empty()) helper += '2';
    const Token* first = &array_.kernel_->tokens[0];
    forEachUse(1, [&](const View& view, const std::vector<Tokens>& indices) {
      first = std::min(first, &unit_.around(indices[0][0])->tokens[0]);
      // The layout is the whole array's, so a pointer into its middle counts from the array's start.
      const std::string lead = fmt::format("({0} - decltype(+{0})({1}))", view.name, name);
      const bool loose = bindsLoosely(indices[0], false);
      wrap(indices[0], view.atStart ? helper + '(' : fmt::format("{}({} + {}", helper, lead, loose ? "(" : ""),
           view.atStart ? ")" : fmt::format("{}) - {}", loose ? ")" : "", lead));
    });
    possible_ = possible_ && !insertions_.empty() && first->file == 0;
    if (layout_.padding != 0 && !array_.isDynamic()) wrap(array_.declarator_.extents[0], helper + '(', ")");
    if (layout_.padding != 0 && array_.isDynamic()) padLaunches();

    const std::string place = layout_.padding != 0
                                  ? fmt::format("i + i / {}{}", layout_.row,
                                                layout_.padding == 1 ? "" : fmt::format(" * {}", layout_.padding))
                                  : fmt::format("i ^ ({})", swizzleTerm(layout_, "i", layout_.row * layout_.rowsAlike));
    const std::string& source = unit_.program().source;
    size_t line = first->from == 0 ? 0 : source.rfind('\n', first->from - 1) + 1;
    for (size_t above = 0; line >= 2 && source.compare(above = source.rfind('\n', line - 2) + 1, 2, "//") == 0;)
      line = above;
    insertions_[first->startsLine ? line : first->from].insert(
        0, fmt::format("// Spreads the rows of {} over the banks.\n__host__ __device__ constexpr int {}(unsigned i) {{ "
                       "return {}; }}\n\n",
                       name, helper, place));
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
      array.views_.push_back({.name = name,
                              .scope = declaration->body ? tokens : kernel.tokens,
                              .declared = &tokens[at],
                              .atStart = true,
                              .lastExtent = array.declarator_.extents.back()});
      if (declaration != &kernel && declaration->body && array.isDynamic()) array.followProvider(*declaration);
      array.followViews(values);
      return array;
    }
  }
  return std::nullopt;
}

bool SharedArray::readShape(const Declarator& own, const source::TemplateValues& values, Tokens context) {
  declarator_ = own;
  for (const Declaration* alias :
       own.extents.empty() ? unit_->named(Tokens(own.type).back().text) : std::vector<const Declaration*>()) {
    const auto declarators = source::readDeclarators(alias->head);
    if (alias->head[0] != "typedef" || declarators.size() != 1) continue;
    std::tie(declarator_.type, declarator_.extents) = std::tie(declarators[0].type, declarators[0].extents);
    hasAliasedType_ = true;
  }
  const auto element = source::describeType(*unit_, declarator_.type, values);
  if (declarator_.extents.empty() || (!isDynamic() && (!element || element->bytes == 0))) return false;
  shape_.elementBytes = element ? std::max<uint64_t>(element->bytes, 1) : 1;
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
      for (const Declarator& pointer :
           shape_.row ? std::vector<Declarator>() : source::readDeclarators(statementAround(view.scope, at))) {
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
    views_.push_back({.name = source::readDeclarators(parameter).front().name,
                      .scope = *function->body,
                      .declared = &parameter[0],
                      .atStart = view.atStart,
                      .lastExtent = last > 0 ? parameter.inside(last) : Tokens()});
  }
}

std::optional<Insertions> SharedArray::rewrite(const Layout& layout) const { return Editor(*this, layout).run(); }

}  // namespace warpdial::fix
