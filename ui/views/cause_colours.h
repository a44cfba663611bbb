// The colour of each cause of a line's time. The margin and the view share them.
#pragma once

#include "engine/gpu/profiling.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

/// Global memory is blue, a conflict has the colour of a cost, and plain running is grey.
inline QColor colourOf(Cause cause, const Theme& theme) {
  switch (cause) {
    case Cause::Running: return theme.faded(theme.muted, 0.55);
    case Cause::Memory: return theme.accent;
    case Cause::MemoryQueue: return rgb(theme.isDark ? 0xA5E3F7 : 0x5CC3EB);
    case Cause::Shared: return rgb(theme.isDark ? 0xB99BFF : 0xAE8CF2);
    case Cause::Conflict: return theme.bad;
    case Cause::Barrier: return rgb(theme.isDark ? 0xF0D060 : 0xE8B423);
    case Cause::Pipe: return rgb(theme.isDark ? 0x2FAE94 : 0x0E8A74);
    case Cause::Dependency: return rgb(theme.isDark ? 0xE27BB0 : 0xB83280);
    case Cause::Branch: return theme.faded(theme.ink, 0.85);
    case Cause::Mbarrier: return rgb(theme.isDark ? 0xC9976A : 0x8C5A2B);
    case Cause::Wgmma: return rgb(theme.isDark ? 0xA6D96A : 0x7CB83A);
  }
  return theme.muted;
}

}  // namespace warpdial::ui
