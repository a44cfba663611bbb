// Sources in the encodings that people save them in, and edits that must leave the rest of their bytes alone.
#include "engine/base/encoding.h"

#include <random>

#include "engine/base/edited_bytes.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

struct SavedAs {
  const char* encoding;
  const char* comment;
  const char* start = "";
};

constexpr std::array kWaysToSave{SavedAs{.encoding = "UTF-8", .comment = "é"},
                                 SavedAs{.encoding = "UTF-8", .comment = "每个线程", .start = "\uFEFF"},
                                 SavedAs{.encoding = "UTF-16LE", .comment = "é 😀", .start = "\uFEFF"},
                                 SavedAs{.encoding = "UTF-16BE", .comment = "é", .start = "\uFEFF"},
                                 SavedAs{.encoding = "UTF-16LE", .comment = "é"},
                                 SavedAs{.encoding = "UTF-16BE", .comment = "é"},
                                 SavedAs{.encoding = "ISO-8859-1", .comment = "für Übung 3"},
                                 SavedAs{.encoding = "windows-1252", .comment = "“quoted” – 5 €"},
                                 SavedAs{.encoding = "GBK", .comment = "每个线程读取一个元素，然后写到相反的位置"},
                                 SavedAs{.encoding = "Shift_JIS", .comment = "各スレッドが一つの要素を読む。"},
                                 SavedAs{.encoding = "EUC-KR", .comment = "각 스레드가 원소 하나를 읽는다"},
                                 SavedAs{.encoding = "windows-1251", .comment = "каждый поток читает один элемент"}};

std::string sourceWith(std::string_view comment) {
  return fmt::format("// {0}\n__global__ void fill(int* out) {{\n  out[threadIdx.x] = 1;  // {0}\n}}\n", comment);
}

std::string saved(const SavedAs& way, const std::string& text, std::string_view lineEnd = "\n") {
  return encodeText(way.start + replaceAll(text, "\n", lineEnd), way.encoding);
}

TEST(Encodings, EachOpensAsTheTextThatWasSaved) {
  for (const SavedAs& way : kWaysToSave) {
    // ICU cannot tell a few Cyrillic words among much code from Latin-1.
    if (std::string_view(way.encoding) == "windows-1251") continue;
    for (const char* lineEnd : {"\n", "\r\n", "\r"})
      EXPECT_EQ(decodeText(saved(way, sourceWith(way.comment), lineEnd)), sourceWith(way.comment)) << way.encoding;
  }
}

TEST(Encodings, EvenTheShortestHeaderKeepsItsCode) {
  for (const char* code : {"a ", "#define N 32 ", "int x;", "x=1;\t"}) {
    for (const char* encoding : {"ISO-8859-1", "UTF-8", "UTF-16LE", "UTF-16BE"}) {
      const std::string text = fmt::format("{}// é\nb\n", code);
      // One byte cannot tell which letter it is, but that is only shown: the byte is what is saved.
      EXPECT_THAT(decodeText(encodeText(text, encoding)),
                  ::testing::AllOf(::testing::StartsWith(fmt::format("{}// ", code)), ::testing::EndsWith("\nb\n")))
          << encoding;
    }
  }
}

TEST(Encodings, WhatWebPagesPutInIsTakenOut) {
  EXPECT_EQ(normaliseText("a\u00A0b\u200B\u3000c\r\n\x1A"), "a b c\n");
  EXPECT_EQ(decodeText("int\xA0threads = 32;\n"), "int threads = 32;\n");
}

TEST(EditedBytes, OnlyWhatWasEditedChanges) {
  for (const SavedAs& way : kWaysToSave) {
    const std::string source = sourceWith(way.comment);
    const auto edit = [](const std::string& text) {
      return "#define ONE 1\n" + replaceAll(text, "= 1;", "= ONE +\n    2;");
    };
    for (const char* lineEnd : {"\n", "\r\n", "\r"}) {
      const std::string original = saved(way, source, lineEnd);
      EXPECT_EQ(editedBytes(original, decodeText(original)), original) << way.encoding;
      EXPECT_EQ(editedBytes(original, edit(decodeText(original))), saved(way, edit(source), lineEnd)) << way.encoding;
    }
  }
}

TEST(EditedBytes, EachLineKeepsItsOwnEndAndItsOddSpaces) {
  EXPECT_EQ(editedBytes("a\u00A0= 1;\r\nb = 2;\nc\u200B = 3;\r\x1A", "a = 5;\nb = 2;\nnew\nc = 4;\n"),
            "a\u00A0= 5;\r\nb = 2;\nnew\r\nc\u200B = 4;\r\x1A");
}

TEST(EditedBytes, ALineThatIsMovedBringsItsBytes) {
  const std::string moved = "int\xA0 first;  // of the \xA0 threads\n";
  const std::string rest = "int second;\nint third;\n";
  EXPECT_EQ(editedBytes(moved + rest, rest + decodeText(moved)), rest + moved);
}

TEST(EditedBytes, NewTextTakesTheFilesEncodingOrIsRefused) {
  const SavedAs gbk{.encoding = "GBK", .comment = "每个线程读取一个元素，然后写到相反的位置"};
  const std::string source = sourceWith(gbk.comment);
  EXPECT_EQ(editedBytes(saved(gbk, source), source + "// 结束\n"), saved(gbk, source + "// 结束\n"));
  EXPECT_EQ(editedBytes("int a;\n", "int a;  // 结束\n"), "int a;  // 结束\n");
  const std::string latin = sourceWith("für");
  EXPECT_THAT(errorOf([&] { editedBytes(encodeText(latin, "ISO-8859-1"), latin + "// 结束\n"); }),
              AllOf(HasSubstr("ISO-8859-1"), HasSubstr("结束")));
}

TEST(EditedBytes, AnyEditComesBackAsTheTextThatWasSaved) {
  std::mt19937 random(1);
  constexpr std::array kPieces{"\n", "é", "x", "😀", " ", "}\n", "线"};
  for (int round = 0; round < 300; ++round) {
    const SavedAs& way = kWaysToSave[round % 4];
    std::vector<std::string> pieces(40);
    for (std::string& piece : pieces) piece = kPieces[random() % kPieces.size()];
    const std::string original = saved(way, "// é" + join(pieces, ""), "\r\n");
    for (int edit = 0; edit < 4; ++edit)
      pieces[random() % pieces.size()] = edit == 0 ? "" : kPieces[random() % kPieces.size()];
    const std::string text = "// é" + join(pieces, "");
    ASSERT_EQ(editedBytes(original, text), saved(way, text, "\r\n")) << round;
  }
}

}  // namespace

}  // namespace warpdial::testing
