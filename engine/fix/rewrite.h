// Changes a kernel's source so that one shared array has another layout.
#pragma once

#include "engine/fix/layouts.h"
#include "engine/source/types.h"

namespace warpdial::fix {

/// Text to put in at places in the source. Nothing is ever taken out.
using Insertions = std::map<size_t, std::string>;

std::string applied(const std::string& source, const Insertions& insertions);
/// As `patch -p1` and `git apply` read it. `lineEnd` is that of the file on disk.
std::string unifiedDiff(const std::string& source, const Insertions& insertions, std::string_view fileName,
                        std::string_view lineEnd);

class SharedArray {
 public:
  /// Absent unless the program's own source declares it.
  static std::optional<SharedArray> find(const source::Unit& unit, const source::Declaration& kernel,
                                         const source::TemplateValues& values, std::string_view name);

  const ArrayShape& shape() const { return shape_; }
  bool isDynamic() const { return declarator_.extents.size() == 1 && declarator_.extents[0].empty(); }

  /// Absent where some use of the array is in a header. Whether the result is right is for a trace to say.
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
  void followViews(const source::TemplateValues& values);
  void followCall(const View& view, size_t at);

  const source::Unit* unit_ = nullptr;
  const source::Declaration* kernel_ = nullptr;
  source::Declarator declarator_;
  ArrayShape shape_;
  std::vector<View> views_;
};

}  // namespace warpdial::fix
