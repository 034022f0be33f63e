// The bytes of a file, a pipe or a string, unpacked if a file or a pipe holds gzip.
#pragma once

#include <memory>
#include <string>

#include "base/descriptor.h"
#include "base/finding.h"
#include "base/units.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): it is zlib's

namespace railyard {

class ByteStream {
 public:
  // "-" is standard input.
  static Result<ByteStream> open(const std::string& path);
  ByteStream(std::string name, std::string bytes);

  const std::string& name() const { return name_; }
  // Appends `count` bytes, or fewer at the end.
  Result<void> read(size_t count, std::string& into);
  // What has been read, or the whole size where that is known beforehand.
  Bytes least_size() const;

 private:
  struct EndInflating {
    void operator()(z_stream_s* stream) const;
  };

  Result<size_t> read_file(char* into, size_t count) const;
  Result<void> fetch();
  Result<size_t> copy(char* into, size_t count);
  Result<size_t> unpack(char* into, size_t count);

  std::string name_;
  Descriptor file_;
  std::string input_;  // as it lies in the file
  size_t used_ = 0;    // of `input_`
  size_t fetched_ = 0;
  size_t given_ = 0;
  size_t known_size_ = 0;
  std::unique_ptr<z_stream_s, EndInflating> inflater_;
  bool between_members_ = false;  // gzip files that were joined are one file
};

}  // namespace railyard
