#include "ui/share/report.h"

#include "engine/analysis/messages.h"
#include "engine/base/bytes.h"
#include "engine/base/table.h"
#include "engine/estimate/estimate.h"
#include "engine/estimate/flops.h"
#include "engine/estimate/line_words.h"
#include "engine/estimate/work_done.h"
#include "engine/experiment/recorded_data.h"
#include "engine/plan/builds.h"
#include "engine/plan/shown_source.h"
#include "engine/saved/command.h"
#include "engine/study/pin.h"
#include "ui/model/qt_text.h"
#include "ui/model/shown_lines.h"
#include "ui/model/verdict_text.h"
#include "ui/share/report_pictures.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostAttachedBytes = 8 << 20;

constexpr std::string_view kStyle = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1F242B; background: #fff; max-width: 1120px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0; overflow-wrap: anywhere }
h2 { margin-top: 1.6em; border-bottom: 1px solid #C5CBD3 }
.headline { font-size: 1.25em; font-weight: bold }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 16px; align-items: start }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: 2px 16px 2px 0; overflow-wrap: anywhere }
th { color: #5B6470; font-weight: normal; white-space: nowrap }
figure { margin: 0; border: 1px solid #ECEFF3; break-inside: avoid }
figure.wide { grid-column: 1 / -1 }
.better { color: #2563EB }
svg { display: block; width: 100%; height: auto }
pre { font: 13px/1.45 ui-monospace, monospace; background: #F6F7F9; padding: 10px; white-space: pre-wrap; overflow-wrap: anywhere }
.source { counter-reset: line }
.source span::before { counter-increment: line; content: counter(line); display: inline-block; width: 3em; margin-right: 1em; text-align: right; color: #5B6470 }
.source .found { background: #FFEBD6 }
.error, .warning, .worse { color: #C22E2E }
)";

/// Which cells of a table are its headings.
enum class TableHeadings : uint8_t { FirstRow, FirstColumn };

std::string tableHtml(const Table& table, TableHeadings headings) {
  std::string html = "<table>\n";
  for (size_t row = 0; row < table.size(); ++row) {
    html += "<tr>";
    for (size_t column = 0; column < table[row].size(); ++column) {
      const bool isHeading =
          (headings == TableHeadings::FirstRow && row == 0) || (headings == TableHeadings::FirstColumn && column == 0);
      html += fmt::format("<{0}>{1}</{0}>", isHeading ? "th" : "td", escapedHtml(table[row][column]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string headlineText(const Manifest& manifest, const Measurement& measurement) {
  const auto& timing = measurement.timing;
  if (!timing) {
    if (measurement.status == Status::Wrong) return "Wrong result";
    return "Not timed";
  }
  const char* preposition = timing->origin == Origin::Estimated ? "for" : "on";
  return fmt::format("{} {} {} the {}: {} ({} to {})", describeSpeed(manifest, *timing), kOriginNames[timing->origin],
                     preposition, timing->device, formatDuration(timing->time.microseconds),
                     formatDuration(timing->time.lowMicroseconds), formatDuration(timing->time.highMicroseconds));
}

std::string headlineHtml(const Scene& scene) {
  const Plan& plan = scene.result->plan;
  const Measurement& measurement = scene.curve.presentMeasurement();
  const auto& timing = measurement.timing;
  const std::string speed = headlineText(*plan.manifest, measurement);
  std::vector<std::string> remarks{measurement.message};
  if (timing && timing->flops.outweighsBytes)
    remarks.push_back(
        fmt::format("The {} are {}.", formatFlops(timing->flops.count), describeFlopBasis(timing->flops)));
  if (timing)
    remarks.push_back(
        fmt::format("The bandwidth counts {}: {}.", describeBytesBasis(*timing), formatBytes(timing->usefulBytes)));
  if (const auto& limits = scene.studies.limits; limits && limits->estimate)
    remarks.push_back("By the model: " + limits->estimate->sentence(measurement.realTiming()));
  if (const ShownLines lines = shownLinesOf(scene); !lines.isEmpty() && !lines.isPending) {
    const LineTime& hottest = *lines.times->hottest();
    remarks.push_back(fmt::format("Line {} has {}.", hottest.line, describeLineTime(hottest, lines.times->origin)));
  }
  if (measurement.estimate) remarks.push_back(measurement.estimate->bandBasis);
  if (measurement.estimate) remarks.push_back(caveatOf(plan.profile));
  remarks.push_back(describeGeneralForm(plan));
  remarks.push_back(scene.describePin());
  std::string html = fmt::format("<p class='headline'>{}</p>\n", escapedHtml(speed));
  for (const std::string& remark : remarks) {
    if (!remark.empty()) html += "<p>" + escapedHtml(sentence(remark).toStdString()) + "</p>\n";
  }
  return html;
}

Table settingsTable(const Plan& plan) {
  const Launch& launch = plan.launch();
  const Manifest& manifest = *plan.manifest;
  Table table{
      {"Kernel", plan.kernel->name}, {"Grid", formatExtent(launch.grid)}, {"Block", formatExtent(launch.block)}};
  if (launch.cluster.count() > 1) table.push_back({"Cluster", formatExtent(launch.cluster)});
  if (rungOf(plan) != nullptr)
    table.push_back({"Source", fmt::format("{}: {}", plan.program().fileName, describeRung(plan))});
  table.push_back({"Data", describeData(*plan.manifest)});
  if (plan.kernel->compiler) table.push_back({"Compiler", describeBuild(plan)});
  if (launch.sharedBytes != 0) table.push_back({"Dynamic shared memory", formatBytes(launch.sharedBytes)});
  for (const Knob& knob : manifest.knobs) table.push_back({knob.label, knob.format(plan.settings.knobs.at(knob.id))});
  if (!manifest.isFile()) return table;
  for (const Proposal& proposal : manifest.file().proposals) {
    if (proposal.part != Proposal::Part::Argument || manifest.findKnob(proposal.name) != nullptr) continue;
    std::string value = proposal.value;
    if (proposal.basis == Proposal::Basis::Guess) value += " (a guess)";
    table.push_back({proposal.name, value});
  }
  return table;
}

Table deviceTable(const Plan& plan) {
  const Profile& profile = plan.profile;
  const KernelResources& resources = plan.kernel->resources;
  return {
      {"GPU", profile.name},
      {"Architecture", fmt::format("sm_{}, {}", profile.architecture, counted(profile.multiprocessors, "SM"))},
      {"Memory", fmt::format("{}, with a pin limit of {}", formatBytes(profile.memoryBytes),
                             formatBandwidth(profile.peakGbPerSecond))},
      {"L2", formatBytes(profile.l2Bytes)},
      {"Occupancy",
       fmt::format("{:.0f}%, limited by {}", 100 * plan.occupancy.fraction, kLimiterNames[plan.occupancy.limitedBy])},
      {"Resources", fmt::format("{} a thread, {} of shared memory a block", counted(resources.registers, "register"),
                                formatBytes(resources.staticSharedBytes + plan.launch().sharedBytes))}};
}

std::string verdictHtml(const Scene& scene) {
  const VerdictText text = verdictText(scene);
  if (text.sentences.empty()) return {};
  std::string_view style;
  if (text.verdict == LaunchVerdict::Errors) style = "error";
  return fmt::format("<p id='verdict'><b class='{}'>Verdict: {}.</b> {}</p>\n", style,
                     kLaunchVerdictNames[text.verdict.value_or(LaunchVerdict::Incomplete)],
                     escapedHtml(text.sentences));
}

std::string findingsHtml(const Scene& scene) {
  const Result& result = *scene.result;
  const TraceReport& trace = result.trace;
  const TraceReport& checked = scene.checked();
  std::string html;
  if (!checked.unfollowed.empty()) html = "<p>The trace stopped: " + escapedHtml(checked.unfollowed) + "</p>\n";
  if (checked.findings.empty() && checked.unfollowed.empty())
    html = "<p>Nothing was found in what was checked: no error, no bank conflict and no uncoalesced access.</p>\n";
  for (const Finding& finding : checked.findings) {
    html += fmt::format("<p><a href='#line-{1}'>{0}:{1}</a>", escapedHtml(sourceName(result.plan)), finding.line);
    for (const int line : finding.lines()) {
      if (line != finding.line) html += fmt::format(", <a href='#line-{0}'>{0}</a>", line);
    }
    html += fmt::format(": <b class='{0}'>{0}</b>: {1}</p>\n", kSeverityNames[finding.severity()],
                        escapedHtml(finding.message));
  }
  Table table{{"Line", "Access", "Bytes a lane", "Cost (" + describeTrace(result) + ")"}};
  for (const AccessSummary& access : trace.accesses)
    table.push_back(rowOf(access.site.line, access.describe(), access.site.bytes, describeCost(access)));
  if (!trace.accesses.empty()) html += tableHtml(table, TableHeadings::FirstRow);
  return html;
}

std::string sourceHtml(const std::string& name, std::string_view text, const Scene& scene) {
  const bool isTraced = name == sourceName(scene.result->plan);
  std::set<int> found;
  for (const Finding& finding : scene.checked().findings)
    std::ranges::copy(finding.lines(), std::inserter(found, found.end()));
  std::string html = "<details>";
  if (isTraced) html = "<details open>";
  html += fmt::format("<summary>{}</summary><pre class='source'>",
                      escapedHtml(std::filesystem::path(name).filename().string()));
  for (int number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    std::string marks;
    if (isTraced && found.contains(number)) marks = fmt::format(" id='line-{}' class='found'", number);
    html += fmt::format("<span{}>{}</span>\n", marks, escapedHtml(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return html + "</pre></details>\n";
}

std::string reproduceHtml(const Scene& scene, const std::string& target, const std::string& saved) {
  const Plan& plan = scene.result->plan;
  std::string command = commandFor(*plan.manifest, plan.settings, plan.profile, target, true);
  if (findStoredProfile(plan.profile.id) != nullptr) command += " --device " + plan.profile.id;
  std::string html = fmt::format("<pre id='command'>{}</pre>\n", escapedHtml(command));
  if (saved.size() > kMostAttachedBytes) return html;
  const std::string name = escapedHtml(scene.stem() + std::string(kSavedExtension));
  return html +
         fmt::format(
             "<p>Or open <a download='{0}' href='data:application/x-warpdial;base64,{1}'>{0}</a>, which holds the "
             "source, the settings and the measurements.</p>\n",
             name, toBase64(saved));
}

}  // namespace

std::vector<View> reportViews() {
  return {View("bandwidth"), View("lines"),     View("limits"),  View("banks"),       View("sectors"),
          View("warps"),     View("occupancy"), View("traffic"), View("memory-path"), View("roofline"),
          View("pipeline"),  View("fragments"), View("swizzle")};
}

std::string reportHtml(const Scene& scene, const std::vector<View>& views, const std::string& target,
                       const std::string& saved) {
  const Plan& plan = scene.result->plan;
  const Program& program = plan.program();
  std::string sources = sourceHtml(program.fileName, program.source, scene);
  for (const auto& [path, text] : program.headers) sources += sourceHtml(path, text, scene);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0} — Warpdial</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
<p>{2}</p>
{3}<div class='columns'>
<section><h2>Settings</h2>
{4}</section>
<section><h2>Device</h2>
{5}</section>
</div>
{10}<h2>Findings</h2>
{6}<h2>Plots</h2>
<div class='columns'>
{7}</div>
<h2>Source</h2>
{8}<h2>To reproduce it</h2>
{9}</body>
</html>
)",
                     escapedHtml(plan.manifest->title), kStyle, escapedHtml(plan.manifest->summary),
                     headlineHtml(scene) + verdictHtml(scene),
                     tableHtml(settingsTable(plan), TableHeadings::FirstColumn),
                     tableHtml(deviceTable(plan), TableHeadings::FirstColumn), findingsHtml(scene),
                     plotsHtml(scene, views), sources, reproduceHtml(scene, target, saved), changesHtml(scene));
}

}  // namespace warpdial::ui
