#include "crypto/ot/batched_oprf.hpp"

#include <algorithm>

#include "crypto/ot/base.hpp"
#include "crypto/ot/iknp.hpp"

namespace psilab::ot {
namespace {

MatrixSender base_matrix(net::Channel& channel, const groups::Group& group, std::size_t width) {
  const Choices choices = random_choices(width);
  return {choices, IknpReceiver(channel, group).receive(choices)};
}

}  // namespace

BatchedOprfSender::BatchedOprfSender(net::Channel& channel, const groups::Group& group,
                                     std::unique_ptr<Code> code)
    : channel_(channel), code_(std::move(code)), matrix_(base_matrix(channel, group, code_->width())) {}

void BatchedOprfSender::extend(std::size_t functions) {
  earlier_ += rows_.size() / matrix_.secret().size();
  rows_ = std::vector<Block>();  // so that two matrices are never held at once
  rows_ = matrix_.extend(channel_, functions);
}

void BatchedOprfSender::evaluate(std::span<const std::uint32_t> functions, std::span<const Block> values,
                                 std::span<Block> out) const {
  constexpr std::size_t kAhead = 32;
  constexpr std::size_t kBlocksInLine = 4;
  const std::span<const Block> secret = matrix_.secret();
  const std::size_t blocks = secret.size();
  std::vector<Block> rows = code_->encode(values);
  std::vector<std::uint64_t> tweaks(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    // A large table's rows are not in cache, and one need not start with a line.
    const Block* const ahead = &rows_[functions[std::min(i + kAhead, values.size() - 1)] * blocks];
    for (std::size_t block = 0; block < blocks; block += kBlocksInLine) __builtin_prefetch(ahead + block);
    __builtin_prefetch(ahead + blocks - 1);
    tweaks[i] = earlier_ + functions[i];
    for (std::size_t block = 0; block < blocks; ++block) {
      rows[i * blocks + block] =
          (rows[i * blocks + block] & secret[block]) ^ rows_[functions[i] * blocks + block];
    }
  }
  hash_rows(rows, tweaks, out);
}

BatchedOprfReceiver::BatchedOprfReceiver(net::Channel& channel, const groups::Group& group,
                                         std::unique_ptr<Code> code)
    : channel_(channel), code_(std::move(code)), matrix_(IknpSender(channel, group).send(code_->width())) {}

std::vector<Block> BatchedOprfReceiver::ask(
    std::size_t functions, const std::function<std::optional<Block>(std::size_t)>& value_of) {
  const std::size_t blocks = blocks_for(code_->width());
  std::vector<Block> results(functions);
  for (std::size_t first = 0; first < functions; first += MatrixReceiver::kRowsInMessage) {
    const std::size_t count = std::min(MatrixReceiver::kRowsInMessage, functions - first);
    std::vector<Block> values(count);
    std::vector<Block> masks(count);  // zero, which is no codeword, stands for no value
    for (std::size_t i = 0; i < count; ++i) {
      const std::optional<Block> value = value_of(first + i);
      values[i] = value.value_or(0);
      masks[i] = value ? ~Block{0} : 0;
    }
    std::vector<Block> codewords = code_->encode(values);
    for (std::size_t i = 0; i < codewords.size(); ++i) codewords[i] &= masks[i / blocks];
    hash_rows(matrix_.extend(channel_, codewords), earlier_ + first,
              std::span(results).subspan(first, count));
  }
  earlier_ += functions;
  return results;
}

}  // namespace psilab::ot
