// A kernel's PTX, with the instructions of one line of its source highlighted.
#pragma once

#include "engine/compile/kernel.h"
#include "ui/source/code_view.h"

namespace warpdial::ui {

class PtxView : public CodeView {
 public:
  PtxView();

  void present(const std::shared_ptr<const CompiledKernel>& kernel, int sourceLine);

 protected:
  void restyle() override;

 private:
  void list();

  std::shared_ptr<const CompiledKernel> kernel_;
  int sourceLine_ = 0;
  std::map<int, int> listedLines_;  ///< From the PTX's lines to the pane's.
};

}  // namespace warpdial::ui
