#include "readers/pasted_line.h"

#include <string>

#include <gtest/gtest.h>

namespace railyard {
namespace {

std::string parts(std::string_view line) {
  const LabelledLine split = split_label(line);
  return std::string(split.label) + '|' + std::string(split.text);
}

TEST(PastedLine, EachLaunchersLabelComesOffAndTheIndentStays) {
  EXPECT_EQ(parts("gpu001:   Rate: 400"), "gpu001|  Rate: 400");
  EXPECT_EQ(parts("  7: text"), "7|text");
  EXPECT_EQ(parts("gpu001:"), "gpu001|");
  EXPECT_EQ(parts("[1,3]<stdout>:text"), "3|text");
  EXPECT_EQ(parts("[prterun-gpu001-99@1,12]<stderr>: text"), "12| text");
  EXPECT_EQ(parts("2027-03-01T14:06:12.5Z gpu001: text"), "gpu001|text");
}

TEST(PastedLine, AToolsOwnTextStays) {
  for (const std::string line :
       {"", "[", "0000:9b:00.0 GPU", "[1]\t\"S-01\"[2]", "two words: text", "gpu001:99:99 [0] NCCL",
        "2027-03-01 14:06:12, 0, H100", "2027-03-01T14:06:12|101", "[Mar 01 2027 14:06:12] [INFO]",
        "[14:06:12 text"}) {
    EXPECT_EQ(parts(line), '|' + line);
  }
}

TEST(PastedLine, APromptIsNoRecord) {
  for (const char* line : {"$ sacct", "ada@login1:~$ ", "[root@gpu001 ~]# exit", "bash-5.2$",
                           "(base) ada@mac ~ % ls"}) {
    EXPECT_TRUE(is_prompt(line)) << line;
  }
  for (const char* line : {"", "101|ada@lab|run# 2", "ada@lab,$ 5", "5 %", "costs$|101"}) {
    EXPECT_FALSE(is_prompt(line)) << line;
  }
}

}  // namespace
}  // namespace railyard
