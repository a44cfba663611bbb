#include "app/options.h"

#include <CLI/CLI.hpp>

#include "engine/base/error.h"

namespace warpdial::app {
namespace {

/// Each use of the option takes one value, so that it cannot swallow the target after it.
void addRepeated(CLI::App& command, const char* name, std::vector<std::string>& values, const char* form,
                 const char* help) {
  command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void addDeviceOptions(CLI::App& command, Options& options) {
  command.add_option("--device", options.device, "A GPU's number, or a stored profile such as h100")->type_name("ID");
  command
      .add_option("--memory-cap", options.memoryCap, "Act as if the GPU had no more free memory than this, such as 2GB")
      ->type_name("BYTES")
      ->envname("WARPDIAL_MEMORY_CAP");
}

void addTargetOptions(CLI::App& command, Options& options) {
  addRepeated(command, "--set", options.knobs, "KNOB=VALUE", "A knob of a catalogue kernel");
  command.add_option("--grid", options.grid, "Blocks in the grid; a catalogue kernel's default fits its data")
      ->type_name("X[,Y[,Z]]");
  command.add_option("--block", options.block, "Threads in a block")->type_name("X[,Y[,Z]]");
  command.add_option("--smem", options.sharedBytes, "Dynamic shared memory for each block")->type_name("BYTES");
  command.add_option("--kernel", options.kernel, "Which kernel of a file, such as scale or 'tiled<16>'")
      ->type_name("NAME");
  addRepeated(command, "--arg", options.arguments, "NAME=VALUE",
              "A parameter of a file's kernel: n=1024, in=f32[n], idx=i32[n]:iota");
  addRepeated(command, "-I", options.includeDirectories, "DIR", "A folder of headers");
  addRepeated(command, "-D", options.defines, "NAME[=VALUE]", "A macro");
  addDeviceOptions(command, options);
}

void addPinOption(CLI::App& command, Options& options) {
  addRepeated(command, "--pin", options.pins, "KNOB=VALUE",
              "Set the run against one that differs in this, such as padding=0 or block.x=16");
}

void addPlotOptions(CLI::App& plot, Options& options) {
  addPinOption(plot, options);
  plot.add_option("--view", options.view,
                  "bandwidth, warps, banks, sectors, data, steps, traffic, occupancy, sms, timeline, roofline, speedup "
                  "or sweep")
      ->required();
  plot.add_option("-o,--output", options.output, "A .png, .svg or .pdf file")->required();
  plot.add_option("--size", options.size, "The picture's size; the default is up to 800,600")->type_name("W,H");
  addRepeated(plot, "--over", options.over, "KNOB[=A,B,…]",
              "The axis of the bandwidth curve; twice for the sweep view");
  plot.add_option("--line", options.line, "Draw an access of this line, not the worst of all");
  plot.add_option("--warp", options.warp, "Draw this warp's request");
  plot.add_option("--iteration", options.iteration, "Draw this iteration of the access");
  plot.add_option("--step", options.step, "Where the steps view stands in the warp's instructions");
  plot.add_option("--show-block", options.shownBlock, "Draw this block, counted along x, then y, then z");
  plot.add_option("--colours", options.colours, "What colours the data view")->check(CLI::IsMember({"warp", "count"}));
  plot.add_option("--rows", options.rows, "The rows of the bank heatmap")->check(CLI::IsMember({"lanes", "warps"}));
}

}  // namespace

std::optional<Options> parseOptions(int argc, const char* const* argv) {
  Options options;
  CLI::App app("Warpdial shows what a GPU does with a kernel. With no command, it opens the window.", "warpdial");
  app.set_version_flag("--version", "Warpdial " WARPDIAL_VERSION);
  app.require_subcommand(0, 1);

  const auto addCommand = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& sub = *app.add_subcommand(name, help);
    sub.add_flag("--json", options.json, "Print one JSON object");
    sub.callback([&options, command] { options.command = command; });
    return sub;
  };
  const auto addTargetCommand = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& sub = addCommand(name, command, help);
    sub.add_option("TARGET", options.target, "A catalogue kernel or a .cu file")->required();
    addTargetOptions(sub, options);
    sub.add_flag("--all-blocks", options.allBlocks, "Trace the whole grid, not a sample of its blocks");
    if (command != Command::Trace) {
      sub.add_option("--time-limit", options.timeLimitSeconds,
                     "Shrink a launch that would take longer; the default is 2, or 0.2 on a display's GPU")
          ->type_name("SECONDS")
          ->check(CLI::PositiveNumber);
    }
    return sub;
  };

  addCommand("list", Command::List, "The catalogue, with each kernel's knobs");
  addTargetCommand("trace", Command::Trace, "Analyse a launch on the CPU");
  addPinOption(addTargetCommand("run", Command::Run, "Analyse a launch, and give its bandwidth"), options);
  CLI::App& sweep = addTargetCommand("sweep", Command::Sweep, "Bandwidth and costs over one or more knobs");
  addRepeated(sweep, "--over", options.over, "KNOB[=A,B,…]",
              "A knob, block.x, grid.y, …; without values, its slider's stops");
  sweep.get_option("--over")->required();
  sweep.add_option("--csv", options.csv, "Write the table to this file too");
  addPlotOptions(addTargetCommand("plot", Command::Plot, "Export a view as a picture"), options);
  addTargetCommand("best", Command::Best, "Search the block, the grid and the tuning knobs for the fastest setting")
      .add_option("--budget", options.budgetSeconds, "How long to search; the default is 5")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 3600.0));
  addCommand("lesson", Command::Lesson, "A kernel's lesson, with the commands that it suggests")
      .add_option("KERNEL", options.target, "A catalogue kernel")
      ->required();
  addCommand("devices", Command::Devices, "The GPUs and the stored profiles");
  CLI::App& record = addCommand("record", Command::Record, "Measure the sweeps that are shown where there is no GPU");
  record.add_option("KERNEL", options.recordedKernels, "Catalogue kernels; the default is all");
  record.add_option("-o,--output", options.output, "The folder for the recordings")->required();
  addDeviceOptions(record, options);

  app.add_option("TARGET", options.target, "A catalogue kernel or a .cu file to open in the window");
  addTargetOptions(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) fail("{}. See warpdial --help", error.what());
    app.exit(error);
    return std::nullopt;
  }
  return options;
}

}  // namespace warpdial::app
