// The gradients of the gated delta rule that are left once both scans have run, for all chunks at once.
#pragma once
#include "delta.cuh"

// A decay scales queries and keys, so the gradient of a token's γ is their products with parts of their own gradients:
// asked + read - carried - written.
struct alignas(16) Terms {
  float asked;    // its query's
  float read;     // its key's, as that reads what earlier tokens wrote
  float carried;  // its key's, as that writes for later chunks
  float written;  // its key's, as that writes for its own chunk
};

// The product of each of a lane's two rows with that of a matrix. value gives the lane's i'th.
template <class Value>
INLINE void dot_rows(float (&dots)[2], const Matrix& other, Value value) {
  uint32_t pairs[DELTA / 4];
  other.load(pairs);
  EACH(half, 2) dots[half] = 0;
  EACH(i, DELTA / 4) dots[i % 2] += value(2 * i) * low_half(pairs[i]) + value(2 * i + 1) * high_half(pairs[i]);
  EACH(half, 2) dots[half] = reduce<Sum>(dots[half], 4);
}

INLINE float half_of(const uint32_t (&pairs)[DELTA / 4], int i) { return i % 2 ? high_half(pairs[i / 2]) : low_half(pairs[i / 2]); }

constexpr int EARLIER = -1, LATER = 1;

// The gradient of a chunk's queries or keys. Each of its parts is a product of the rows in hand with two tiles.
struct Gradient {
  Cell cell;
  const Gate* all_gates;
  float sums[DELTA / 2], noted[2];
  uint32_t rows[DELTA / 4];

  static INLINE uint32_t tile(int number) { return shared_base() + number * TILE_BYTES<DELTA>; }
  static INLINE uint32_t gates() { return tile(2); }

  INLINE void fill(const Matrix& first, const Matrix& second) const {
    __syncthreads();
    first.start_tile<DELTA, 128>(tile(0));
    second.start_tile<DELTA, 128>(tile(1));
    cell.start_gates(gates(), all_gates);
    await_tiles();
  }

  // Adds rows·state, with each row scaled by what share makes of its gate.
  template <class Share>
  INLINE void through_state(const Matrix& state, Share share) {
    fill(state, state.from(TILE_ROWS, 0));
    float scales[2];
    EACH(half, 2) scales[half] = share(gate_at(gates(), own_row(half)));
    EACH(part, 2) {
      uint32_t scaled[16];
      EACH(i, 16) scaled[i] = pack(low_half(rows[16 * part + i]) * scales[i % 2], high_half(rows[16 * part + i]) * scales[i % 2]);
      start_weigh<DELTA>(sums, scaled, tile(part));
    }
  }

  // Adds (Γ∘rows·othersᵀ)·vectors over the tokens in a direction. What a key reads is taken away, and leaves out its own token.
  INLINE void through_tokens(const Matrix& others, const Matrix& vectors, int direction, bool reads) {
    fill(others, vectors);
    float scores[32], decays[2];
    uint32_t pairs[16];
    EACH(half, 2) decays[half] = gate_at(gates(), own_row(half)).decay;
    start_scores<DELTA>(scores, rows, tile(0));
    each_token(gates(), [&](int i, int token, Gate g) {
      const int half = i / 2 % 2, gap = direction * (token - own_row(half));
      const float decay = power_of_2(direction * (g.decay - decays[half]));
      scores[i] *= gap < int(reads) ? 0 : reads ? -decay : decay;
    });
    round_pairs(pairs, scores);
    start_weigh<DELTA>(sums, pairs, tile(1));
  }

  // Visits the term that each of this lane's tokens has gained since the last call, in one lane of the four that share them.
  template <class Visit>
  INLINE void note(const Matrix& units, Visit visit) {
    float dots[2];
    dot_rows(dots, units, [&](int i) { return sums[i]; });
    EACH(half, 2) {
      if (own_row(half) < cell.chunk.count && own_lane() % 4 == 0) visit(cell.token(own_row(half)), dots[half] - noted[half], half);
      noted[half] = dots[half];
    }
  }

  // Goes back through the scaling of vectors to a length.
  INLINE void store(const Matrix& gradient, const Matrix& raw, float length) {
    float squares[2], along[2], scales[2];
    raw.load(rows);
    dot_rows(squares, raw, [&](int i) { return half_of(rows, i); });
    dot_rows(along, raw, [&](int i) { return sums[i]; });
    EACH(half, 2) scales[half] = rsqrtf(squares[half] + UNIT_EPSILON), along[half] *= scales[half] * scales[half];
    EACH(i, DELTA / 2) sums[i] = length * scales[i / 2 % 2] * (sums[i] - along[i / 2 % 2] * half_of(rows, i));
    gradient.store(sums);
  }
};

// A block takes a chunk of one head of keys, and goes through the heads of values that it serves. The grid's second dimension
// chooses between the keys and the queries. dmixed already has the values' gradients.
KERNEL(delta_chunks_back, (128, 2), uint16_t* dmixed, float* dwrites, Terms* terms, uint16_t* dy, uint16_t* mixed, uint16_t* units,
       uint16_t* written, uint16_t* starts, uint16_t* dends, const Gate* gates, const Chunk* chunks, DeltaHeads heads) {
  const int number = blockIdx.x / heads.keys, first = blockIdx.x % heads.keys * heads.group();
  const bool of_keys = blockIdx.y == 0;
  Gradient d = {{heads, first, number, at(chunks + number)}, gates, {}, {}, {}};
  const Matrix keys = d.cell.keys(units);
  _Pragma("unroll 1") for (int member = 0; member < heads.group(); member++) {
    d.cell.head = first + member;
    const Matrix writes = d.cell.outputs(written);
    auto dreads = [&](bool by_keys) { return by_keys ? d.cell.values(dmixed) : d.cell.outputs(dy); };
    auto readers = [&](bool by_keys) { return d.cell.vectors(units, heads.unit_cols(), by_keys); };
    float offered[2] = {};
    dreads(of_keys).load(d.rows);
    if (of_keys) dot_rows(offered, d.cell.values(mixed), [&](int i) { return half_of(d.rows, i); });
    d.through_state(d.cell.state(starts), [&](Gate g) { return of_keys ? -g.kept : g.kept; });
    d.through_tokens(writes, keys, EARLIER, of_keys);
    d.note(readers(of_keys), [&](int64_t token, float term, int half) {
      at(of_keys ? &terms[token].read : &terms[token].asked) = term;
      if (of_keys) at(dwrites + token) = (offered[half] + term) * (1 - gate_at(d.gates(), own_row(half)).write);  // both have a factor of β
    });
    if (!of_keys) continue;
    writes.load(d.rows);
    d.through_state(d.cell.state(dends), [](Gate g) { return g.lasting; });
    d.note(keys, [&](int64_t token, float term, int) { at(&terms[token].carried) = term; });
    _Pragma("unroll 1") for (int reads = 0; reads < 2; reads++) d.through_tokens(dreads(reads), readers(reads), LATER, reads);
    d.note(keys, [&](int64_t token, float term, int) { at(&terms[token].written) = term; });
  }
  d.store(d.cell.vectors(dmixed, heads.channels(), of_keys), d.cell.vectors(mixed, heads.channels(), of_keys), of_keys ? 1 : heads.query_length());
}

// A token's log-decay is in the γ of all from it on, and in γ₆₃. Each cell gives a part of the gradients of its head's
// rate and bias, if they are wanted.
KERNEL(delta_decays_back, (CHUNK, 8), float* dsteps, float* rate_parts, float* bias_parts, const Terms* terms, Values starts, Values dends,
       const Gate* gates, const float* steps, const float* log_rates, const float* biases, const Chunk* chunks, DeltaHeads heads) {
  __shared__ float within[CHUNK], carried[CHUNK];
  const Cell cell = own_cell(chunks, heads);
  const int token = threadIdx.x;
  const bool exists = token < cell.chunk.count;
  const Terms own = exists ? at(terms + cell.token(token)) : Terms{};
  within[token] = own.asked + own.read - own.written, carried[token] = own.carried;
  __syncthreads();
  float ddecay = 0, overlap = 0;
  for (int i = 0; i < CHUNK; i++) ddecay += i < token ? carried[i] : within[i];
  for (int i = 8 * token; i < heads.key_size * heads.value_size; i += 8 * CHUNK) {
    const int64_t index = heads.state_at(cell.number, cell.head) + i;
    const Fetched start = starts.load(index, 8), dend = dends.load(index, 8);
    EACH(j, 8) overlap += start[j] * dend[j];
  }
  ddecay += reduce<Sum>(overlap, CHUNK) * at(&gates[cell.index() * CHUNK + CHUNK - 1].kept);

  float dstep = 0, drate = 0;
  if (exists) {
    const float step = at(steps + cell.token(token)) + at(biases + cell.head), log_rate = at(log_rates + cell.head);
    dstep = -ddecay * expf(log_rate) * sigmoid(step), drate = ddecay * log_decay(step, log_rate);
    at(dsteps + cell.token(token)) = dstep;
  }
  if (!rate_parts) return;
  drate = reduce<Sum>(drate, CHUNK), dstep = reduce<Sum>(dstep, CHUNK);
  if (token == 0) at(rate_parts + cell.index()) = drate, at(bias_parts + cell.index()) = dstep;
}
