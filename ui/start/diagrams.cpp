#include "ui/start/diagrams.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace diagrams {
namespace {

using Ink = Sketch::Ink;
using Row = Sketch::Row;

Ink litIf(bool isLit, Ink lit = Ink::Accent) { return isLit ? lit : Ink::Idle; }

void add(Sketch& sketch) {
  constexpr int kLit = 5;
  const Row a{.left = 24, .top = 2, .count = 12, .pitch = 14};
  const Row b{.left = 24, .top = 19, .count = 12, .pitch = 14};
  const Row c{.left = 24, .top = 44, .count = 12, .pitch = 14};
  for (int i = 0; i < c.count; ++i) sketch.line(b.below(i), c.above(i), i == kLit ? Ink::Accent : Ink::Soft);
  for (const auto& [row, name] : {std::pair(a, "a"), std::pair(b, "+ b"), std::pair(c, "= c")}) {
    sketch.row(row, [](int i) { return i == kLit ? Ink::Accent : Ink::Soft; });
    sketch.text({19, row.top + 7}, name, Qt::AlignRight);
  }
  sketch.text({c.below(kLit).x(), 66}, "a thread for each sum");
}

void image(Sketch& sketch) {
  for (int y = 0; y < 2; ++y) {
    for (int x = 0; x < 5; ++x) {
      const Row pixels{.left = 16.0 + 34 * x, .top = 3.0 + 28 * y, .count = 4, .pitch = 7.5};
      const bool isLit = x == 2 && y == 1;
      sketch.grid(pixels, 3, [&](int row, int /*column*/) {
        if (!isLit) return Ink::Idle;
        return row == 0 ? Ink::Accent : Ink::Soft;
      });
      if (isLit) sketch.frame({pixels.left - 1.5, pixels.top - 1.5, 33, 25.5}, Ink::Accent);
    }
  }
  sketch.text({100, 65}, "a block for each patch of pixels");
}

void structs(Sketch& sketch) {
  constexpr std::array kFields{"x", "y", "z", "mass"};
  const Row together{.left = 10, .top = 6, .count = 20, .pitch = 9};
  sketch.row(together, [](int i) { return i % 4 == 0 ? Ink::Accent : Ink::SoftBad; });
  sketch.text({100, 24}, "particle after particle");
  sketch.row(together.lower(4), [](int i) { return litIf(i < 5); });
  for (int field = 0; field < 4; ++field) sketch.text({32.5 + 45 * field, 60}, kFields.at(field));
}

void daxpy(Sketch& sketch) {
  const Row elements{.left = 4, .top = 54, .count = 24};
  sketch.row(elements, [](int i) { return i / 8 == 1 ? Ink::Accent : Ink::Soft; });
  for (int block = 0; block < 3; ++block) {
    const Row threads{.left = 6.0 + 66 * block, .top = 21, .count = 8, .pitch = 7};
    const Ink ink = block == 1 ? Ink::Accent : Ink::Soft;
    sketch.text({threads.left + 28, 9}, qformat("block {}", block));
    sketch.frame({threads.left - 2, 18, 60, 13}, ink);
    sketch.row(threads, ink);
    for (int i = 0; i < 8; ++i) sketch.line(threads.below(i), elements.above(8 * block + i), ink, 0.7);
  }
}

void divergence(Sketch& sketch) {
  const Row lanes{.left = 36, .top = 6, .count = 16, .pitch = 10};
  sketch.grid(lanes, 6, [](int step, int lane) {
    if (step == 0 || step == 5) return Ink::Soft;
    if (step < 3) return litIf(lane >= 3);
    return litIf(lane < 3, Ink::Bad);
  });
  sketch.text({30, 26}, "if", Qt::AlignRight);
  sketch.text({30, 46}, "else", Qt::AlignRight);
}

void waves(Sketch& sketch) {
  for (int sm = 0; sm < 4; ++sm) {
    const double top = 3 + 14 * sm;
    sketch.text({26, top + 5.5}, qformat("SM {}", sm), Qt::AlignRight);
    sketch.box({32, top, 80, 11}, Ink::Accent);
    sketch.box({115, top, 80, 11}, litIf(sm == 0, Ink::Bad));
  }
  sketch.text({72, 65}, "first wave");
  sketch.text({155, 65}, "second wave");
}

void copy(Sketch& sketch) {
  const Row lanes{.left = 52, .top = 3, .count = 12};
  sketch.row(lanes, Ink::Accent);
  for (int sector = 0; sector < 3; ++sector) {
    const Row words{.left = 6.0 + 66 * sector, .top = 46, .count = 8, .pitch = 7};
    sketch.frame({words.left - 2, 43, 60, 13}, Ink::Idle);
    sketch.row(words, [](int i) { return i % 2 == 0 ? Ink::Accent : Ink::SoftBad; });
    sketch.text({words.left + 28, 65}, "sector");
    for (int i = 0; i < 4; ++i) sketch.line(lanes.below(4 * sector + i), words.above(2 * i), Ink::Soft, 0.8);
  }
}

void scatter(Sketch& sketch) {
  constexpr std::array kRunOfRow{4, 1, 5, 0, 3};
  sketch.grid({.left = 4, .top = 8, .count = 24}, 7,
              [&](int row, int word) { return litIf(row % 3 != 1 && word / 4 == kRunOfRow.at(row - (row + 1) / 3)); });
}

void cache(Sketch& sketch) {
  const std::array levels{std::pair("L1", 2), std::pair("L2", 7), std::pair("DRAM", 16)};
  const std::array inks{Ink::Accent, Ink::Soft, Ink::Idle};
  for (size_t level = 0; level < levels.size(); ++level) {
    const Row lines{.left = 36, .top = 9 + 22 * static_cast<double>(level), .count = levels[level].second, .pitch = 10};
    sketch.text({30, lines.top + 5}, levels[level].first, Qt::AlignRight);
    sketch.row(lines, inks[level]);
    if (level > 0) sketch.arrow({46, lines.top - 1}, {46, lines.top - 10});
  }
}

void latency(Sketch& sketch) {
  for (int warp = 0; warp < 4; ++warp) {
    const double y = 12 + 16 * warp;
    sketch.text({34, y}, qformat("warp {}", warp), Qt::AlignRight);
    sketch.line({40, y}, {196, y}, Ink::Idle, 2);
    for (int turn = 0; turn < 3; ++turn) sketch.box({40.0 + 13 * warp + 52 * turn, y - 5, 13, 10}, Ink::Accent);
  }
}

void banks(Sketch& sketch) {
  const Row lanes{.left = 60, .top = 2, .count = 8, .pitch = 10};
  const Row words{.left = 20, .top = 46, .count = 16, .pitch = 10};
  for (int lane = 0; lane < 8; ++lane) sketch.line(lanes.below(lane), words.above(3 + lane % 2 * 8), Ink::SoftBad);
  sketch.row(lanes, Ink::Accent);
  sketch.row(words, [](int bank) { return litIf(bank % 8 == 3, Ink::Bad); });
  sketch.text({54, 7}, "lanes", Qt::AlignRight);
  sketch.text({100, 65}, "banks");
}

void transpose(Sketch& sketch) {
  sketch.grid({.left = 14, .top = 4, .count = 8}, 8, [](int row, int /*column*/) { return litIf(row == 2); });
  sketch.arrow({88, 36}, {112, 36});
  sketch.grid({.left = 122, .top = 4, .count = 8}, 8,
              [](int /*row*/, int column) { return litIf(column == 2, Ink::Bad); });
}

void stencil(Sketch& sketch) {
  const Row in{.left = 10, .top = 7, .count = 15, .pitch = 12};
  const Row out{.left = 10, .top = 53, .count = 15, .pitch = 12};
  for (int i = 4; i <= 10; ++i) sketch.line(in.below(i), out.above(7), Ink::Soft);
  sketch.row(in, [](int i) { return litIf(std::abs(i - 7) <= 3, Ink::Soft); });
  sketch.row(out, [](int i) { return litIf(i == 7); });
}

void convolution(Sketch& sketch) {
  sketch.grid({.left = 12, .top = 2, .count = 8, .pitch = 7.5}, 8, [](int y, int x) {
    if (std::abs(y - 3) <= 1 && std::abs(x - 4) <= 1) return Ink::Accent;
    return x % 7 == 0 || y % 7 == 0 ? Ink::Second : Ink::Idle;
  });
  sketch.grid({.left = 89, .top = 12, .count = 3, .pitch = 7.5}, 3, [](int /*y*/, int /*x*/) { return Ink::Soft; });
  sketch.arrow({82, 42}, {120, 42});
  sketch.grid({.left = 134, .top = 9.5, .count = 6, .pitch = 7.5}, 6,
              [](int y, int x) { return litIf(y == 2 && x == 3); });
  sketch.text({42, 68}, "tile and halo");
  sketch.text({100, 5}, "filter");
}

void scan(Sketch& sketch) {
  Row from{.left = 10, .top = 1, .count = 15, .pitch = 12};
  sketch.row(from, Ink::Soft);
  for (int gap = 1; gap <= 4; gap *= 2) {
    const Row to{.left = 10, .top = from.top + 19.5, .count = 15, .pitch = 12};
    for (int i = gap; i < to.count; ++i) sketch.line(from.below(i - gap), to.above(i), Ink::Accent, 0.6);
    sketch.row(to, [gap](int i) { return i < 2 * gap ? Ink::Accent : Ink::Soft; });
    from = to;
  }
}

void softmax(Sketch& sketch) {
  const std::array passes{"max", "sum", "scale"};
  for (size_t pass = 0; pass < passes.size(); ++pass) {
    const Row row{.left = 28, .top = 11 + 20 * static_cast<double>(pass), .count = 7};
    sketch.text({25, row.top + 4}, passes[pass], Qt::AlignRight);
    sketch.row(row, pass == 0 ? Ink::Soft : Ink::SoftBad);
  }
  sketch.arrow({94, 35}, {116, 35});
  sketch.row({.left = 128, .top = 31, .count = 8}, Ink::Accent);
  sketch.text({160, 50}, "one read");
}

void spmv(Sketch& sketch) {
  constexpr std::array<unsigned, 7> kFilled{0x0411, 0x1002, 0x3BDF, 0x0108, 0x2024, 0x0080, 0x0A01};
  const auto inkOfRow = [](int row) { return row == 2 ? Ink::Bad : Ink::Accent; };
  sketch.grid({.left = 14, .top = 3, .count = 14}, 7,
              [&](int row, int column) { return litIf((kFilled.at(row) >> column & 1U) != 0, inkOfRow(row)); });
  sketch.text({136, 31}, "×");
  sketch.grid({.left = 146, .top = 3, .count = 1}, 7, [](int /*y*/, int /*x*/) { return Ink::Soft; });
  sketch.text({164, 31}, "=");
  sketch.grid({.left = 174, .top = 3, .count = 1}, 7, [&](int row, int /*x*/) { return inkOfRow(row); });
  sketch.text({70, 67}, "mostly zeros");
}

void attention(Sketch& sketch) {
  const auto tileOfRow = [](int y, int /*x*/) { return litIf(y / 2 == 1, Ink::Soft); };
  sketch.grid({.left = 22, .top = 16, .count = 2, .pitch = 7}, 6, tileOfRow);
  sketch.grid({.left = 42, .top = 0, .count = 14, .pitch = 7}, 2,
              [](int /*y*/, int x) { return litIf(x / 2 == 3, Ink::Soft); });
  sketch.grid({.left = 42, .top = 16, .count = 14, .pitch = 7}, 6,
              [](int y, int x) { return y / 2 == 1 && x / 2 == 3 ? Ink::Accent : Ink::SoftBad; });
  sketch.arrow({146, 37}, {164, 37});
  sketch.grid({.left = 170, .top = 16, .count = 2, .pitch = 7}, 6, tileOfRow);
  sketch.text({17, 37}, "Q", Qt::AlignRight);
  sketch.text({37, 7}, "K", Qt::AlignRight);
  sketch.text({91, 67}, "scores, a tile at a time");
}

void reduction(Sketch& sketch) {
  Row from{.left = 20, .top = 0, .count = 16, .pitch = 10};
  sketch.row(from, Ink::Soft);
  for (int gap = 1; gap < 16; gap *= 2) {
    const Row to{.left = 20, .top = from.top + 15.5, .count = 16, .pitch = 10};
    for (int i = 0; i < 16; i += 2 * gap) {
      sketch.line(from.below(i), to.above(i), Ink::Accent, 0.8);
      sketch.line(from.below(i + gap), to.above(i), Ink::Accent, 0.8);
      sketch.box(to.square(i), Ink::Accent);
    }
    from = to;
  }
}

void lookup(Sketch& sketch) {
  const Row table{.left = 55, .top = 5, .count = 9, .pitch = 10};
  const Row lanes{.left = 25, .top = 48, .count = 15, .pitch = 10};
  for (int lane = 0; lane < lanes.count; ++lane) sketch.line(table.below(4), lanes.above(lane), Ink::Soft, 0.8);
  sketch.row(table, [](int entry) { return litIf(entry == 4); });
  sketch.row(lanes, Ink::Soft);
  sketch.text({49, 10}, "table", Qt::AlignRight);
  sketch.text({100, 66}, "lanes");
}

void rotate(Sketch& sketch) {
  sketch.grid({.left = 20, .top = 4, .count = 20}, 8, [](int /*row*/, int /*column*/) { return Ink::Idle; });
  sketch.turn({100, 36}, -25);
  sketch.grid({.left = 64, .top = 16, .count = 9}, 5,
              [](int row, int /*column*/) { return row == 2 ? Ink::Accent : Ink::Soft; });
}

void spill(Sketch& sketch) {
  sketch.frame({9, 9, 46, 46}, Ink::Soft);
  sketch.grid({.left = 12, .top = 12, .count = 4, .pitch = 10}, 4, [](int /*y*/, int /*x*/) { return Ink::Accent; });
  sketch.arrow({63, 32}, {86, 32});
  sketch.grid({.left = 94, .top = 12, .count = 10, .pitch = 10}, 4,
              [](int row, int column) { return litIf(row == 1 && column < 8, Ink::Bad); });
  sketch.text({32, 65}, "registers");
  sketch.text({144, 65}, "local memory");
}

void histogram(Sketch& sketch) {
  constexpr std::array kQueued{1, 2, 1, 1, 2, 1, 3, 7, 2, 1, 2, 1, 1, 2, 1, 1, 2, 1};
  for (size_t bin = 0; bin < kQueued.size(); ++bin) {
    const double left = 10 + 10 * static_cast<double>(bin);
    for (int place = 0; place < kQueued[bin]; ++place)
      sketch.box({left, 51.0 - 8.4 * place, 8, 7}, kQueued[bin] > 3 ? Ink::Bad : Ink::Soft);
  }
  sketch.text({100, 67}, "threads that wait at each bin");
}

void intensity(Sketch& sketch) {
  sketch.line({12, 66}, {190, 66}, Ink::Idle);
  sketch.line({12, 66}, {12, 4}, Ink::Idle);
  sketch.line({20, 60}, {104, 16}, Ink::Soft, 2);
  sketch.line({104, 16}, {188, 16}, Ink::Soft, 2);
  for (const QPointF point : {QPointF(41, 49), QPointF(72, 33), QPointF(104, 16), QPointF(140, 16), QPointF(174, 16)})
    sketch.dot(point, Ink::Accent);
  sketch.text({68, 48}, "memory", Qt::AlignLeft);
  sketch.text({154, 28}, "arithmetic");
}

void matmul(Sketch& sketch) {
  sketch.grid({.left = 4, .top = 12, .count = 6}, 6, [](int y, int /*x*/) { return litIf(y / 2 == 1, Ink::Soft); });
  sketch.grid({.left = 76, .top = 12, .count = 6}, 6, [](int /*y*/, int x) { return litIf(x / 2 == 1, Ink::Soft); });
  sketch.grid({.left = 148, .top = 12, .count = 6}, 6, [](int y, int x) { return litIf(y / 2 == 1 && x / 2 == 1); });
  sketch.text({64, 36}, "×");
  sketch.text({136, 36}, "=");
}

void hgemm(Sketch& sketch) {
  sketch.box({2, 17, 30, 22}, Ink::Second);
  sketch.arrow({36, 28}, {52, 28});
  int left = 56;
  for (const Ink ink : {Ink::Idle, Ink::Soft, Ink::Accent}) {
    sketch.grid({.left = 1.0 * left, .top = 10, .count = 4, .pitch = 6}, 6, [&](int /*y*/, int /*x*/) { return ink; });
    left += 29;
  }
  sketch.arrow({142, 28}, {158, 28});
  sketch.grid({.left = 162, .top = 10, .count = 6, .pitch = 6}, 6, [](int /*y*/, int /*x*/) { return Ink::Accent; });
  sketch.text({17, 62}, "copy");
  sketch.text({97, 62}, "stages");
  sketch.text({200, 62}, "multiply", Qt::AlignRight);
}

void transfer(Sketch& sketch) {
  sketch.frame({5, 9, 54, 46}, Ink::Idle);
  sketch.frame({141, 9, 54, 46}, Ink::Soft);
  sketch.grid({.left = 8, .top = 12, .count = 6}, 5, [](int /*y*/, int /*x*/) { return Ink::Soft; });
  sketch.grid({.left = 144, .top = 12, .count = 6}, 5, [](int y, int /*x*/) { return litIf(y < 2); });
  sketch.row({.left = 64, .top = 28, .count = 9}, Ink::Bad);
  sketch.arrow({86, 20}, {114, 20});
  sketch.text({32, 65}, "host");
  sketch.text({100, 45}, "bus");
  sketch.text({168, 65}, "device");
}

void streams(Sketch& sketch) {
  for (int stream = 0; stream < 4; ++stream) {
    const double top = 3 + 14 * stream;
    double left = 10 + 30 * stream;
    for (const Ink ink : {Ink::Soft, Ink::Accent, Ink::Second}) {
      sketch.box({left, top, 28, 11}, ink);
      left += 30;
    }
  }
  sketch.text({100, 66}, "copy in, compute, copy out");
}

void warpsOfBlock(Dim3 block, Sketch& sketch) {
  constexpr uint64_t kMostRows = 8;
  const uint64_t warps = divideUp(block.count(), kWarpSize);
  const auto rows = static_cast<int>(std::min(warps, kMostRows));
  const Row lanes{.left = 4, .top = 30 - 3.0 * rows, .count = kWarpSize, .pitch = 6};
  sketch.grid(lanes, rows, [&](int warp, int lane) {
    return litIf(std::cmp_less(warp * lanes.count + lane, block.count()), warp == 0 ? Ink::Accent : Ink::Soft);
  });
  sketch.text({100, 65}, qformat("a block of {}, in {}", formatExtent(block), counted(warps, "warp")));
}

}  // namespace
}  // namespace diagrams

void drawDiagram(const Manifest& kernel, Sketch& sketch) {
  static const std::map<std::string_view, void (*)(Sketch&)> kDiagrams{
      {"daxpy", diagrams::daxpy},         {"divergence", diagrams::divergence}, {"waves", diagrams::waves},
      {"copy", diagrams::copy},           {"scatter", diagrams::scatter},       {"cache", diagrams::cache},
      {"latency", diagrams::latency},     {"banks", diagrams::banks},           {"transpose", diagrams::transpose},
      {"stencil", diagrams::stencil},     {"reduction", diagrams::reduction},   {"lookup", diagrams::lookup},
      {"rotate", diagrams::rotate},       {"spill", diagrams::spill},           {"histogram", diagrams::histogram},
      {"intensity", diagrams::intensity}, {"matmul", diagrams::matmul},         {"hgemm", diagrams::hgemm},
      {"transfer", diagrams::transfer},   {"streams", diagrams::streams},       {"add", diagrams::add},
      {"image", diagrams::image},         {"structs", diagrams::structs},       {"convolution", diagrams::convolution},
      {"scan", diagrams::scan},           {"softmax", diagrams::softmax},       {"spmv", diagrams::spmv},
      {"attention", diagrams::attention}};
  const auto diagram = kDiagrams.find(kernel.isBuiltIn() && kernel.picture.empty() ? kernel.id : kernel.picture);
  if (diagram != kDiagrams.end()) {
    diagram->second(sketch);
  } else {
    diagrams::warpsOfBlock(kernel.block, sketch);
  }
}

}  // namespace warpdial::ui
