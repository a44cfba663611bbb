// Changes a kernel's source so that one shared array has another layout.
#pragma once

#include "engine/fix/layouts.h"
#include "engine/source/types.h"

namespace warpdial::fix {

/// Text to put in at places in the source. Nothing is ever taken out.
using Insertions = std::map<size_t, std::string>;

std::string applied(const std::string& source, const Insertions& insertions);
/// As `patch -p1` and `git apply` read it. `onDisk` is the file that `source` was decoded from, if it is at hand.
std::string unifiedDiff(const std::string& source, const Insertions& insertions, std::string_view fileName,
                        std::string_view onDisk = {});

class SharedArray {
 public:
  /// Absent unless the program's own source declares it.
  static std::optional<SharedArray> find(const source::Unit& unit, const source::Declaration& kernel,
                                         const source::TemplateValues& values, std::string_view name);

  const ArrayShape& shape() const { return shape_; }
  bool isDynamic() const { return declarator_.extents.size() == 1 && declarator_.extents[0].empty(); }

  /// Absent where some use of the array is in a header, or where the edit could break another kernel of the file.
  /// Whether the result is right is for a trace to say.
  std::optional<Insertions> rewrite(const Layout& layout) const;

 private:
  /// The array, a pointer into it, or a parameter that it is passed as.
  struct View {
    std::string_view name;
    source::Tokens scope;
    const source::Token* declared = nullptr;
    bool atStart = true;
    source::Tokens lastExtent{};
  };
  class Editor;

  SharedArray() = default;
  bool readShape(const source::Declarator& own, const source::TemplateValues& values, source::Tokens context);
  void followProvider(const source::Declaration& provider);
  void followViews(const source::TemplateValues& values);
  void followCall(const View& view, size_t at);

  const source::Unit* unit_ = nullptr;
  const source::Declaration* kernel_ = nullptr;
  source::Declarator declarator_;
  bool hasAliasedType_ = false;  ///< Its extents are a typedef's, which other things may have too.
  ArrayShape shape_;
  std::vector<View> views_;
};

}  // namespace warpdial::fix
