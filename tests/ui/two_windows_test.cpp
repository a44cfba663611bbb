// Two windows on one .warpdial file.
#include "engine/platform/files.h"
#include "tests/ui/window_support.h"

namespace warpdial::testing {
namespace {

TEST(TwoWindows, TheSecondToSaveAsksFirst) {
  const TemporaryFolder folder;
  const std::string path = folder / "both.warpdial";
  ui::WindowDriver first(ui::WindowDriver::setupFor(recordings));
  ASSERT_TRUE(first.window().files().saveExperiment(path));
  ui::WindowDriver second(ui::WindowDriver::setupFor(recordings));
  second.window().files().open(path);
  second.waitForRest();
  const auto saves = [&](ui::WindowDriver& driver, QMessageBox::StandardButton answer) {
    std::string asked;
    answering(
        answer, [&] { return driver.window().files().saveExperiment(path); }, &asked);
    return asked;
  };

  first.step("padding", 1);
  EXPECT_EQ(saves(first, QMessageBox::Cancel), "");
  const std::string firsts = readFile(path, 1 << 24);
  EXPECT_THAT(saves(second, QMessageBox::Cancel), HasSubstr("both.warpdial has been changed"));
  EXPECT_TRUE(readFile(path, 1 << 24) == firsts);
  EXPECT_THAT(saves(second, QMessageBox::Yes), HasSubstr("Overwrite"));
  EXPECT_FALSE(readFile(path, 1 << 24) == firsts);
  EXPECT_EQ(saves(second, QMessageBox::Cancel), "");
}

}  // namespace
}  // namespace warpdial::testing
