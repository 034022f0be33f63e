// Reads a file of any size in bounded memory, as `decode_source` reads a small one: gzip or not, in
// any of its encodings, with LF line ends and no colour codes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/finding.h"
#include "base/units.h"

namespace railyard {

class TextStream {
 public:
  // "-" is standard input. `limit` is on the text after decompression.
  static Result<TextStream> open(const std::string& path, Bytes limit);
  // Of bytes that are not compressed.
  static TextStream of(std::string name, std::string bytes);

  TextStream(TextStream&& other) noexcept;
  TextStream& operator=(TextStream&& other) noexcept;
  ~TextStream();

  const std::string& name() const { return source_->name; }

  // Some whole lines from here on, about 256 kB, without taking them.
  std::string_view peek();

  // The next line without its end; false at the end of the file or after an error. What these two
  // give stays valid until the next call.
  bool next_line(std::string_view& line);
  // Many whole lines, with their ends; empty likewise. `line_number` does not count them.
  std::string_view next_lines();

  // All that is left, for a parser that needs the whole.
  Result<Source> rest(Bytes limit);

  // Of the last line that was given, from 1.
  int line_number() const { return line_number_; }
  // Whether that line had no end, as in a file that was cut short.
  bool line_is_unfinished() const { return unfinished_; }

  // At the last line that was given, or at another.
  Location here() const { return at(line_number_); }
  Location at(int line) const { return {source_, line}; }

  // Why reading ended early, if it did. Every reader must ask once it has seen the end.
  Result<void> status() const;

 private:
  class Decoder;
  TextStream(std::string name, std::unique_ptr<Decoder> decoder);
  bool refill();

  Source source_;
  std::unique_ptr<Decoder> decoder_;
  std::string block_;
  size_t taken_ = 0;
  int line_number_ = 0;
  bool unfinished_ = false;
  Findings errors_;
};

}  // namespace railyard
