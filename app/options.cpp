#include "app/options.h"

#include <CLI/CLI.hpp>
#include <climits>

#include "engine/base/error.h"
#include "ui/views/view_table.h"

namespace warpdial::app {
namespace {

/// Each use of the option takes one value, so that it cannot swallow the target after it.
void addRepeated(CLI::App& command, const char* name, std::vector<std::string>& values, const char* form,
                 const char* help) {
  command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void addDeviceOptions(CLI::App& command, Options& options) {
  command.add_option("--device", options.device, "A GPU's number, a stored profile such as h100, or a profile's file")
      ->type_name("ID");
  command
      .add_option("--memory-cap", options.memoryCap, "Act as if the GPU had no more free memory than this, such as 2GB")
      ->type_name("BYTES")
      ->envname("WARPDIAL_MEMORY_CAP");
  command
      .add_option("--runner", options.runner, "Reach the GPU through this command, such as 'ssh box warpdial-runner'")
      ->type_name("COMMAND");
  command
      .add_option("--runner-timeout", options.runnerPatienceSeconds,
                  "How long the runner may take to start; the default is 45, or no limit in Slurm's queue")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber);
}

void addFolderOption(CLI::App& command, Options& options) {
  addRepeated(command, "--kernels", options.kernelFolders, "FOLDER",
              "Add a folder of kernels and exercises to the catalogue; WARPDIAL_KERNELS lists more");
}

void addCompilerOptions(CLI::App& command, Options& options) {
  addRepeated(command, "-I", options.includeDirectories, "DIR", "A folder of headers");
  addRepeated(command, "-D", options.defines, "NAME[=VALUE]", "A macro");
  command.add_option("--std", options.standard, "c++11, c++14, c++17 (the default) or c++20")->type_name("STANDARD");
  command.add_option("--arch", options.architecture, "The device's own, or its specific form, such as sm_90a")
      ->type_name("sm_XX");
  command.add_flag("--use_fast_math,--use-fast-math", options.fastMath, "As for nvcc");
  command.add_option("--maxrregcount", options.maxRegisters, "As for nvcc")->check(CLI::Range(16, 255));
}

void addExecOptions(CLI::App& exec, Options& options) {
  exec.add_option("FILE", options.programFiles,
                  "CUDA sources, a Python script or an executable. Its own arguments come after --")
      ->required();
  exec.add_option("--device", options.device,
                  "A GPU's number runs it there; a stored profile such as h100 simulates it")
      ->type_name("ID");
  exec.add_option("--memory-cap", options.memoryCap, "Simulate a GPU with no more free memory than this, such as 2GB")
      ->type_name("BYTES")
      ->envname("WARPDIAL_MEMORY_CAP");
  exec.add_flag("--no-checks", options.noChecks, "Only compute, which is several times quicker");
  exec.add_flag("--no-fixes", options.noFixes, "Do not search for fixes of races and bank conflicts");
  CLI::Option* save = exec.add_option("--save", options.save, "Save the run, with its launches and their data")
                          ->type_name("OUT.warpdial");
  exec.add_option("--launch", options.keptLaunches,
                  "Keep the data of just these launches; the default is the first few of each kernel")
      ->type_name("N[,N…]")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(save);
  addRepeated(exec, "--fail-on", options.failOn, "KIND[,KIND…]",
              "Exit with 1 on these findings too, such as uninitialized");
  exec.add_option("--time-limit", options.timeLimitSeconds,
                  "Stop the program after this long, and report its launches so far")
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber);
  exec.add_option("--python", options.python, "The Python that runs a script; the default is python3")
      ->type_name("PATH");
  addRepeated(exec, "--set", options.knobs, "KNOB=VALUE", "A constexpr, num_warps or num_stages of a script's kernels");
  addCompilerOptions(exec, options);
  addRepeated(exec, "--nvcc-option", options.nvccOptions, "OPTION",
              "Any other option of nvcc's, as in --nvcc-option=-rdc=true");
}

void addTargetOptions(CLI::App& command, Options& options) {
  addFolderOption(command, options);
  addRepeated(command, "--set", options.knobs, "KNOB=VALUE",
              "A knob; those of a file are its integer macros, constants and arguments");
  command
      .add_option("--grid", options.grid, "Blocks in the grid; for a file, expressions too, such as 'ceil(n/block.x)'")
      ->type_name("X[,Y[,Z]]")
      ->take_last();
  command.add_option("--block", options.block, "Threads in a block")->type_name("X[,Y[,Z]]")->take_last();
  command
      .add_option("--cluster", options.cluster, "Blocks in a cluster, for a file's kernel that takes them at launch")
      ->type_name("X[,Y[,Z]]")
      ->take_last();
  command.add_option("--smem", options.sharedBytes, "Dynamic shared memory for each block")->type_name("BYTES");
  command.add_option("--kernel", options.kernel, "Which kernel of a file, such as scale or 'tiled<16>'")
      ->type_name("NAME");
  addRepeated(
      command, "--arg", options.arguments, "NAME=VALUE",
      "A parameter or a __constant__ of a file's kernel: n=1024, in=f32[n], idx=i32[n]:iota, in=data.npy, box.width=8");
  addCompilerOptions(command, options);
  command
      .add_option("--compiler", options.compiler, "Whose build the figures are of. The default is nvcc where it works")
      ->check(CLI::IsMember({"nvcc", "nvrtc"}));
  command.add_option("--launch", options.launch, "Which launch of a program's saved run, from 0")->type_name("N");
  command
      .add_option("--bytes", options.usefulBytes,
                  "The bytes behind a file's bandwidth, such as '8*n'; the default is from the trace")
      ->type_name("EXPRESSION");
  addDeviceOptions(command, options);
}

void addOutputOptions(CLI::App& command, Options& options) {
  addRepeated(command, "--dump", options.dumps, "BUFFER=OUT.npy",
              "Save a buffer as the whole grid leaves it; a folder alone gets them all");
  addRepeated(command, "--expect", options.expectations, "BUFFER=FILE.npy", "Compare a buffer with this file");
  command.add_option("--compare", options.counterpart, "Compare the buffers with another kernel's, on the same data")
      ->type_name("[FILE.cu:]KERNEL");
  command.add_option("--tolerance", options.tolerance, "Relative, for each element; the default is 1e-4 for f32")
      ->check(CLI::NonNegativeNumber);
  command.add_flag("--no-fixes", options.noFixes, "Do not search for fixes of races and bank conflicts");
  command.add_flag("--sass", options.sass, "Print the machine code under each source line; it needs nvdisasm");
}

/// Options that mean nothing to Warpdial, and that people bring along from the command that builds their program.
bool isOnlyNvccs(std::string_view argument) {
  const auto starts = [&](std::string_view start) { return argument.starts_with(start); };
  return std::ranges::any_of(std::array{"-O", "-l", "-L", "-rdc=", "-Xcompiler=", "--expt-", "--extended-lambda"},
                             starts);
}

/// The arguments in reverse order, as CLI11 wants them. nvcc's long options get a second dash: -std becomes --std. For
/// `exec`, those after "--" go to the program untouched.
std::vector<std::string> argumentsOf(int argc, const char* const* argv, Options& options) {
  const bool isExec = argc > 1 && std::string_view(argv[1]) == "exec";
  std::vector<std::string> arguments;
  for (int i = 1; i < argc; ++i) {
    std::string argument = argv[i];
    if (isExec && argument == "--") {
      options.programArguments.assign(argv + i + 1, argv + argc);
      break;
    }
    const std::string name = argument.substr(0, argument.find('='));
    const bool nvccStyle = name == "-std" || name == "-arch" || name == "-use_fast_math" || name == "-maxrregcount";
    if (nvccStyle) argument.insert(argument.begin(), '-');
    if (isExec && isOnlyNvccs(argument) && arguments.back() != "--nvcc-option") argument.insert(0, "--nvcc-option=");
    arguments.push_back(std::move(argument));
  }
  std::ranges::reverse(arguments);
  return arguments;
}

void addPinOption(CLI::App& command, Options& options) {
  addRepeated(command, "--pin", options.pins, "KNOB=VALUE",
              "Set the run against one that differs in this, such as padding=0, block.x=16 or kernel=naive");
}

void addPlotOptions(CLI::App& plot, Options& options) {
  addPinOption(plot, options);
  std::string views;
  for (const ui::View view : ui::View::all()) views += fmt::format("{}, ", view.name());
  plot.add_option("--view", options.view, views + "or all, into a folder")->required();
  plot.add_option("-o,--output", options.output, "A .png, .svg or .pdf file, or a .csv file for the view's data")
      ->required();
  plot.add_option("--csv", options.csv, "Write the view's data to this file too");
  plot.add_option("--format", options.format, "For --view all; the default is png")
      ->check(CLI::IsMember({"png", "svg", "pdf", "csv"}));
  plot.add_option("--preset", options.preset, "A size and a DPI for a page (the default), a slide or a paper's column")
      ->check(CLI::IsMember({"page", "slide", "column"}));
  plot.add_option("--size", options.size, "The picture's size in 96ths of an inch; the default is up to 800,600")
      ->type_name("W,H");
  plot.add_option("--dpi", options.dotsPerInch, "A PNG's pixels to the inch; the default is 192");
  plot.add_option("--theme", options.theme, "The default is light")->check(CLI::IsMember({"light", "dark"}));
  addRepeated(plot, "--over", options.over, "KNOB[=A,B,…]",
              "The axis of the bandwidth curve; twice for the sweep view");
  plot.add_option("--line", options.line, "Draw an access of this line, not the worst of all");
  plot.add_option("--warp", options.warp, "Draw this warp's request");
  plot.add_option("--iteration", options.iteration, "Draw this iteration of the access");
  plot.add_option("--step", options.step, "Where the steps view stands in the warp's instructions");
  plot.add_option("--show-block", options.shownBlock, "Draw this block, counted along x, then y, then z");
  plot.add_option("--colours", options.colours, "What colours the data view")->check(CLI::IsMember({"warp", "count"}));
  plot.add_option("--rows", options.rows,
                  "What the bank view draws: the array in its own shape (the default), or a heatmap by lanes or warps")
      ->check(CLI::IsMember({"array", "lanes", "warps"}));
  plot.add_option("--at", options.at,
                  "For the motion view: as this line is about to run for the Nth time. The default is the end")
      ->type_name("LINE[:N]");
  plot.add_option("--thread", options.thread, "The chosen thread of the motion view")->type_name("N");
  plot.add_option("--array", options.array, "The array that the motion view draws")->type_name("NAME");
  plot.add_flag("--no-footer", options.noFooter, "Leave the settings and the device off the picture");
  plot.add_flag("--code", options.code, "Put the source lines that the picture cites beside it");
  plot.add_flag("--no-split", options.noSplit, "With a pin, draw only the present run");
}

void addInspectOptions(CLI::App& inspect, Options& options) {
  CLI::Option* at =
      inspect.add_option("--at", options.at, "As each thread is about to run this line for the Nth time, from 1")
          ->type_name("LINE[:N]");
  CLI::Option* print =
      inspect
          .add_option("--print", options.printed,
                      "Variables, members such as p.x, shared arrays, or expressions such as 's[t + 1]'")
          ->type_name("NAME[,NAME…]")
          ->allow_extra_args(false)
          ->needs(at);
  at->needs(print);
  inspect.add_option("--who", options.who, "List the writes to this element, such as 'out[5]' or 'tile[3][4]'")
      ->type_name("ELEMENT")
      ->excludes(at);
  inspect.add_option("--show-block", options.inspectedBlock, "The block; the default is 0")->type_name("X[,Y[,Z]]");
}

void addGradeOptions(CLI::App& grade, Options& options) {
  grade.add_option("EXERCISE", options.target, "An exercise's id, as 'warpdial list' gives it")->required();
  grade.add_option("FILE", options.submissions, "The answers, each a file of CUDA C++")->required();
  grade.add_option("--csv", options.csv, "Write the marks to this file too")->type_name("OUT");
  addFolderOption(grade, options);
}

}  // namespace

LineVisit parseLineVisit(const std::string& text) {
  const auto parts = split(text, ':');
  const int64_t line = parseInteger(parts.front()).value_or(0);
  const int64_t nth = parts.size() == 1 ? 1 : parseInteger(parts[1]).value_or(0);
  if (parts.size() > 2 || line < 1 || line > INT_MAX || nth < 1)
    fail("--at needs LINE or LINE:N, each from 1, not '{}'", text);
  return {.line = static_cast<int>(line), .nth = static_cast<uint64_t>(nth)};
}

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
  const auto addTarget = [&](CLI::App& sub) {
    sub.add_option("TARGET", options.target, "A catalogue kernel, a .cu, .cuh or .ptx file, or a .warpdial experiment")
        ->required();
  };
  const auto addTargetCommand = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App& sub = addCommand(name, command, help);
    addTarget(sub);
    sub.add_option("--save", options.save, "Save the experiment and its measurements")->type_name("OUT.warpdial");
    addRepeated(sub, "--fail-on", options.failOn, "KIND[,KIND…]",
                "Exit with 1 on these findings too, such as bank-conflict,uncoalesced");
    sub.add_option("--baseline", options.baseline,
                   "With --fail-on, fail only on what is new or worse than in this earlier --json")
        ->type_name("OLD.json");
    addTargetOptions(sub, options);
    sub.add_flag("--all-blocks", options.allBlocks, "Trace the whole grid, not a sample of its blocks");
    if (command != Command::Trace) {
      sub.add_option("--time-limit", options.timeLimitSeconds,
                     "For one launch: a catalogue kernel's is shrunk to fit, and a file's is stopped. The default is "
                     "2, less on a display's GPU")
          ->type_name("SECONDS")
          ->check(CLI::PositiveNumber);
    }
    return sub;
  };

  addFolderOption(addCommand("list", Command::List, "The catalogue's kernels with their knobs, and the exercises"),
                  options);
  addOutputOptions(addTargetCommand("trace", Command::Trace, "Analyse a launch on the CPU"), options);
  CLI::App& run = addTargetCommand("run", Command::Run, "Analyse a launch, and give its bandwidth");
  addPinOption(run, options);
  addOutputOptions(run, options);
  addTargetCommand("validate", Command::Validate, "Set the GPU's own counters beside the traced ones");
  CLI::App& inspect =
      addCommand("inspect", Command::Inspect, "Each thread's values at a line, or who wrote an element");
  addTarget(inspect);
  addInspectOptions(inspect, options);
  addTargetOptions(inspect, options);
  CLI::App& sweep = addTargetCommand("sweep", Command::Sweep, "Bandwidth and costs over one or more knobs");
  addRepeated(sweep, "--over", options.over, "KNOB[=A,B,…]",
              "A knob, block.x, grid.y, … or kernel; without values, its slider's stops");

  sweep.add_option("--csv", options.csv, "Write the table to this file too");
  addPlotOptions(addTargetCommand("plot", Command::Plot, "Export a view as a picture"), options);
  CLI::App& report = addTargetCommand("report", Command::Report, "Write an experiment as one HTML file");
  report.add_option("-o,--output", options.output, "The .html file")->required();
  addPinOption(report, options);
  addRepeated(report, "--over", options.over, "KNOB[=A,B,…]",
              "The axis of the bandwidth curve; twice adds the sweep view");
  addTargetCommand("best", Command::Best, "Search the block, the grid and the tuning knobs for the fastest setting")
      .add_option("--budget", options.budgetSeconds, "How long to search; the default is 5")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 3600.0));
  addExecOptions(
      addCommand("exec", Command::Exec, "Run a whole program, with or without a GPU, and examine every launch"),
      options);
  // It is listed here for the help. `main` hands it its arguments unread.
  app.add_subcommand("nvcc", "Stand in for nvcc in a Makefile, so that the program runs with no GPU");
  CLI::App& lesson = addCommand("lesson", Command::Lesson, "A kernel's lesson, with the commands that it suggests");
  lesson.add_option("KERNEL", options.target, "A catalogue kernel")->required();
  lesson.add_option("--device", options.device, "The GPU or the stored profile whose sizes and figures it gives")
      ->type_name("ID");
  addFolderOption(lesson, options);
  addGradeOptions(addCommand("grade", Command::Grade, "Mark a class's answers to an exercise, with no GPU"), options);
  CLI::App& doctor = addCommand("doctor", Command::Doctor, "What was found on this machine, and what is missing");
  doctor
      .add_option_function<std::string>(
          "--install",
          [&options](const std::string& which) {
            options.install = static_cast<int>(parseInteger(which).value_or(0));
            options.installsOnlyNvdisasm = which == "nvdisasm";
          },
          "Install NVIDIA's wheels of NVRTC and the tools for this user, or only nvdisasm's; the default is the "
          "version that suits the GPU")
      ->expected(0, 1)
      ->default_str("auto")
      ->check(CLI::IsMember({"auto", "12", "13", "nvdisasm"}));
  addDeviceOptions(doctor, options);
  addDeviceOptions(addCommand("devices", Command::Devices, "The GPUs and the stored profiles"), options);
  CLI::App& calibrate =
      addCommand("calibrate", Command::Calibrate, "Measure the GPU, and save a profile for estimates");
  calibrate.add_option("-o,--output", options.output, "The profile's file; the default is named after the GPU");
  addDeviceOptions(calibrate, options);
  CLI::App& record = addCommand("record", Command::Record, "Measure the sweeps that are shown where there is no GPU");
  record.add_option("KERNEL", options.recordedKernels, "Catalogue kernels; the default is all");
  record
      .add_option("-o,--output", options.output,
                  "A folder of kernels, each of which gets its own recording; or any other folder")
      ->required();
  addFolderOption(record, options);
  addDeviceOptions(record, options);

  app.add_option("TARGET", options.target,
                 "A catalogue kernel, an exercise, a .cu or .py file or a .warpdial experiment to open in the window");
  app.add_option("--python", options.python, "The Python that runs a script in the window")->type_name("PATH");
  app.add_flag("--from-desktop", options.fromDesktop,
               "Say in the window, not on standard error, why a file cannot be opened");
  addTargetOptions(app, options);
  try {
    app.parse(argumentsOf(argc, argv, options));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) fail("{}. See warpdial --help", error.what());
    app.exit(error);
    return std::nullopt;
  }
  return options;
}

}  // namespace warpdial::app
