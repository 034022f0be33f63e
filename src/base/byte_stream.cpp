#include "base/byte_stream.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/format.h"
#include "base/invariant.h"
#include "base/text.h"

namespace railyard {
namespace {

constexpr size_t kInputBytes = 65'536;
// One report of nvidia-smi, repeated unchanged, shrinks 130 times; one character shrinks 1,000.
constexpr size_t kMostExpansion = 200;
constexpr Bytes kAnyExpansionUpTo = 16 * kMB;

tl::unexpected<Findings> trouble(std::string code, const std::string& name, std::string message,
                                 std::string remedy) {
  return fail({.code = std::move(code),
               .subject = name,
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

tl::unexpected<Findings> cannot_read(const std::string& name, int error) {
  if (error == EISDIR) {
    return trouble("cannot-read", name, fmt::format("`{}` is a folder, not a file", name),
                   "give a file in it");
  }
  return trouble(
      "cannot-read", name,
      fmt::format("cannot read `{}`: {}", name, lower(std::generic_category().message(error))),
      "check the path and the file's permissions");
}

}  // namespace

void ByteStream::EndInflating::operator()(z_stream_s* stream) const {
  inflateEnd(stream);
  delete stream;
}

ByteStream::ByteStream(std::string name, std::string bytes)
    : name_(std::move(name)), input_(std::move(bytes)) {}

Result<ByteStream> ByteStream::open(const std::string& path) {
  ByteStream stream(path == "-" ? "<stdin>" : path, "");
  stream.file_ = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!stream.file_.is_open() || fstat(stream.file_.number(), &status) != 0)
    return cannot_read(stream.name_, errno);
  if (Result<void> fetched = stream.fetch(); !fetched) return fail(std::move(fetched.error()));
  if (stream.input_.starts_with("\x1F\x8B")) {
    constexpr int kWithGzipHeader = 16;
    stream.inflater_.reset(new z_stream{});
    invariant(inflateInit2(stream.inflater_.get(), MAX_WBITS + kWithGzipHeader) == Z_OK,
              "there is memory for zlib");
  } else if (S_ISREG(status.st_mode)) {
    stream.known_size_ = status.st_size;
  }
  return stream;
}

Result<void> ByteStream::read(size_t count, std::string& into) {
  const size_t before = into.size();
  // A string in memory is often one short line.
  if (!file_.is_open()) count = std::min(count, input_.size() - used_);
  into.resize(before + count);
  const Result<size_t> got = inflater_ ? unpack(&into[before], count) : copy(&into[before], count);
  into.resize(before + got.value_or(0));
  if (!got) return fail(got.error());
  given_ += *got;
  if (!inflater_ || given_ * kByte <= kAnyExpansionUpTo || given_ <= kMostExpansion * fetched_)
    return {};
  return trouble("file-too-large", name_,
                 fmt::format("`{}` unpacks to over {} times its size, which is the limit past {}",
                             name_, kMostExpansion, format_bytes(kAnyExpansionUpTo)),
                 "if this is the file that you meant, unpack it first");
}

Bytes ByteStream::least_size() const { return std::max(known_size_, given_) * kByte; }

Result<size_t> ByteStream::read_file(char* into, size_t count) const {
  size_t got = 0;
  while (file_.is_open() && got < count) {
    const ssize_t more = ::read(file_.number(), into + got, count - got);
    if (more == 0) break;
    if (more < 0 && errno != EINTR) return cannot_read(name_, errno);
    if (more > 0) got += more;
  }
  return got;
}

// Leaves `input_` empty at the end.
Result<void> ByteStream::fetch() {
  // A terminal would wait for a second Ctrl-D.
  const bool ended = fetched_ > 0 && input_.size() < kInputBytes;
  input_.resize(ended ? 0 : kInputBytes);
  used_ = 0;
  return read_file(input_.data(), input_.size()).map([&](size_t got) {
    input_.resize(got);
    fetched_ += got;
  });
}

Result<size_t> ByteStream::copy(char* into, size_t count) {
  const size_t held = input_.copy(into, count, used_);
  used_ += held;
  if (input_.size() < kInputBytes) return held;  // it was the whole file
  return read_file(into + held, count - held).map([&](size_t more) { return held + more; });
}

Result<size_t> ByteStream::unpack(char* into, size_t count) {
  z_stream& stream = *inflater_;
  stream.next_out = reinterpret_cast<Bytef*>(into);
  stream.avail_out = static_cast<uInt>(count);
  while (stream.avail_out > 0) {
    if (used_ == input_.size()) {
      if (Result<void> fetched = fetch(); !fetched) return fail(std::move(fetched.error()));
    }
    if (between_members_) {
      if (input_.empty()) break;
      used_ = std::min(input_.find_first_not_of('\0', used_), input_.size());  // a tape's padding
      if (used_ == input_.size()) continue;
      inflateReset(&stream);
    }
    stream.next_in = reinterpret_cast<Bytef*>(&input_[used_]);
    stream.avail_in = static_cast<uInt>(input_.size() - used_);
    const int code = inflate(&stream, Z_NO_FLUSH);
    used_ = input_.size() - stream.avail_in;
    between_members_ = code == Z_STREAM_END;
    if (code == Z_OK || code == Z_STREAM_END) continue;
    const bool cut = code == Z_BUF_ERROR;
    return trouble(
        cut ? "cut-short" : "cannot-read", name_,
        fmt::format("the compressed file `{}` {}", name_, cut ? "ends early" : "is damaged"),
        "copy it again");
  }
  return count - stream.avail_out;
}

}  // namespace railyard
