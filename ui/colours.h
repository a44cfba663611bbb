// The colours of the plots. All can be told apart with the common kinds of colour blindness.
#pragma once

#include <QColor>

namespace warpdial::ui::colours {

constexpr QColor kInk(0x1F, 0x24, 0x2B);
constexpr QColor kMuted(0x5B, 0x64, 0x70);
constexpr QColor kRule(0xC5, 0xCB, 0xD3);
constexpr QColor kEmpty(0xEC, 0xEF, 0xF3);
constexpr QColor kPaper(0xFF, 0xFF, 0xFF);
constexpr QColor kBlue(0x1B, 0x6C, 0xB0);
constexpr QColor kPurple(0x7A, 0x4F, 0xA8);
constexpr QColor kOrange(0xF6, 0xB8, 0x6B);
constexpr QColor kRed(0xC2, 0x2E, 0x2E);
constexpr QColor kSelected(0xE6, 0x4A, 0x00);

constexpr QColor kHighlight(0xFF, 0xEB, 0xD6);
constexpr QColor kErrorPaper(0xFC, 0xDD, 0xDA);
constexpr QColor kNoticePaper(0xFF, 0xF3, 0xCD);

/// Neighbouring warps differ; the colours repeat after this many.
constexpr unsigned kWarpColours = 8;
QColor ofWarp(unsigned warp);

/// The fixed scale of costs, from 1 (ideal) to 32 times that, logarithmic.
QColor ofCost(double times);

/// Black or white, whichever reads on `background`.
QColor textOn(const QColor& background);

}  // namespace warpdial::ui::colours
