#include "base/encoding.h"

#include <limits>

#include "base/text_stream.h"

namespace railyard {

Result<Source> decode_source(std::string name, std::string_view bytes) {
  return TextStream::of(std::move(name), std::string(bytes))
      .rest(std::numeric_limits<double>::infinity() * kByte);
}

Source make_source(std::string name, std::string text) {
  return std::make_shared<const SourceText>(SourceText{std::move(name), std::move(text)});
}

}  // namespace railyard
