#include "engine/fix/barrier_places.h"

#include <fmt/core.h>

namespace warpdial::fix {
namespace {

using source::Body;
using source::Declaration;
using source::Statement;
using source::Token;
using source::Tokens;

constexpr int kMostCallDepth = 4;

bool hasBarrier(std::span<const Statement> statements) {
  return std::ranges::any_of(statements, [](const Statement& one) { return one.tokens[0] == "__syncthreads"; });
}

/// Nothing can be put inside the use of a macro.
bool endsItsText(Tokens all, const Token& token) {
  const Token& next = all[&token - &all[0] + 1];
  return token.file == 0 && next.file == 0 && token.to <= next.from;
}

std::string indentationAt(const std::string& text, size_t offset) {
  const size_t start = text.rfind('\n', offset) + 1;
  return text.substr(start, text.find_first_not_of(" \t", start) - start);
}

/// The start of the next line, if this one has only a comment after `offset`.
std::optional<size_t> nextLineAfter(const std::string& text, size_t offset) {
  const size_t end = text.find('\n', offset);
  if (end == std::string::npos) return std::nullopt;
  const std::string_view rest = trim(std::string_view(text).substr(offset, end - offset));
  const bool isComment = rest.starts_with("//") || (rest.starts_with("/*") && rest.find("*/") + 2 == rest.size());
  if (!rest.empty() && (!isComment || rest.ends_with('\\'))) return std::nullopt;
  return end + 1;
}

void insert(const std::string& text, const Barrier& barrier, bool keepsLines, Insertions& insertions) {
  const BarrierPlace& place = barrier.place;
  const Body& body = *place.body;
  const Token& previous = place.previous();
  std::optional<size_t> lineStart = nextLineAfter(text, previous.to);
  if (keepsLines || (!body.hasBraces() && previous.line == body.opener->line)) lineStart.reset();
  if (!body.hasBraces()) insertions[body.opener->to] += " {";
  if (!lineStart) {
    insertions[previous.to] += fmt::format(" {};{}", barrier.call(), body.hasBraces() ? "" : " }");
    return;
  }
  const Statement& neighbour = body.statements[std::max<size_t>(place.index, 1) - 1];
  insertions[*lineStart] += fmt::format("{}{};\n", indentationAt(text, neighbour.tokens[0].from), barrier.call());
  if (!body.hasBraces()) insertions[*lineStart] += indentationAt(text, place.owner->tokens[0].from) + "}\n";
}

}  // namespace

const Token& BarrierPlace::previous() const {
  if (index == 0) return *body->opener;
  return body->statements[index - 1].tokens.back();
}

struct BarrierPlaces::Search {
  std::array<int, 2> lines{};
  Side side = Side::Early;
  std::vector<BarrierPlace> found{};
};

BarrierPlaces::BarrierPlaces(const source::Unit& unit, const Declaration& kernel)
    : unit_(unit), divergence_(unit), needed_(unit.neededBy({&kernel})) {}

bool BarrierPlaces::touches(Tokens tokens, int line, int depth) const {
  std::set<std::string_view> names;
  for (const Token& token : tokens) {
    if (token.file == 0 && token.line == line) return true;
    if (token.isName()) names.insert(token.text);
  }
  return depth < kMostCallDepth && std::ranges::any_of(names, [&](std::string_view name) {
           return std::ranges::any_of(unit_.named(name), [&](const Declaration* callee) {
             return divergence_.functions().contains(callee) &&
                    touches(callee->body.value_or(Tokens()), line, depth + 1);
           });
         });
}

void BarrierPlaces::add(BarrierPlace place, size_t index, Search& search) const {
  place.index = index;
  // A body with no braces has one statement, and a barrier at either end of a loop's body parts its passes.
  if (!place.body->hasBraces()) place.index = 1;
  place.agreement = divergence_.at(*place.body, place.index);
  const bool takesBraces = place.body->hasBraces() || endsItsText(unit_.tokens(), *place.body->opener);
  if (place.agreement != Agreement::Thread && takesBraces && endsItsText(unit_.tokens(), place.previous()))
    search.found.push_back(place);
}

void BarrierPlaces::searchBody(BarrierPlace place, Search& search) const {
  const std::span<const Statement> statements = place.body->statements;
  std::array<std::optional<size_t>, 2> latest;  // The last statement so far that has each line.
  std::vector<size_t> touching;
  for (size_t i = 0; i < statements.size(); ++i) {
    const std::array has{touches(statements[i].tokens, search.lines[0]),
                         touches(statements[i].tokens, search.lines[1])};
    for (const size_t own : {0, 1}) {
      const std::optional<size_t> other = latest[1 - own];
      if (!has[own] || !other || latest[own] > other || hasBarrier(statements.subspan(*other, i - *other))) continue;
      add(place, search.side == Side::Early ? *other + 1 : i, search);
    }
    for (const size_t own : {0, 1}) {
      if (has[own]) latest[own] = i;
    }
    if (has[0] || has[1]) touching.push_back(i);
    if (!has[0] || !has[1] || statements[i].kind == Statement::Kind::Switch) continue;
    const int loops = place.loops + int{statements[i].kind == Statement::Kind::Loop};
    for (const Body& body : statements[i].bodies)
      searchBody({.owner = &statements[i], .body = &body, .loops = loops}, search);
  }
  if (place.owner == nullptr || place.owner->kind != Statement::Kind::Loop || !latest[0] || !latest[1]) return;
  if (hasBarrier(statements.first(touching.front())) || hasBarrier(statements.subspan(touching.back()))) return;
  add(place, search.side == Side::Early ? touching.back() + 1 : touching.front(), search);
}

std::vector<BarrierPlace> BarrierPlaces::between(int line, int otherLine, Side side) const {
  Search search{.lines = {line, otherLine}, .side = side};
  for (const auto& [function, body] : divergence_.functions()) {
    if (needed_.contains(function)) searchBody({.body = &body}, search);
  }
  return std::move(search.found);
}

Insertions insertionsFor(const std::string& text, std::vector<Barrier> barriers, bool keepsLines) {
  // Where two bodies end together, the inner one's barrier and brace come first.
  std::ranges::sort(barriers, std::greater(), [](const Barrier& barrier) { return barrier.place.body->opener; });
  Insertions insertions;
  for (const Barrier& barrier : barriers) insert(text, barrier, keepsLines, insertions);
  return insertions;
}

}  // namespace warpdial::fix
