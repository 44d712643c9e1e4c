format_version: 1
protocol: "tclz23"
preset: "sym"
large_size: 100
small_sizes: [10]
synthetic: true
item_bits: 128
parameters:
  fhe.coeff_bits: [43, 43]
  fhe.flooding_bits: 0
  fhe.plain_modulus: 40961
  fhe.ring_degree: 4096
  hashing.bins: 512
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
  options.item_slots: 8
  options.low_degree: 0
  options.oprf: true
  options.partitions: 2
  options.powers: [1, 2, 3, 4, 5, 6, 7]
  options.test: "sym"
threads:
  large: 1
  small: 1
sets:
  large: "s901a5e7fa4647dd"
  small: ["sd141271c957debb"]
link:
  up: null
  down: null
  rtt: 0.0
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "5e8dab19306edff5bacb7f706c11d0dd49de699ea51b7f836d3eac9becc0e5f6"
  protocol: "abe1daa372b800c82e9457dcb99682fccd14feb517a1e134fe6ec25ad5e26dca"
result: "union"
output_party: "large"
guarantees:
  circuit_privacy: "none"
  error_bound_log2: -43.47
  false_matches_log2: -45.0
  flooding_bits: 0
  hashing_failure_log2: -44.08
  security_bits: 128
notes: ["These moduli leave no room for flooding, so the run has no circuit privacy.", "The OPRF does not stand in for flooding in a union: the noise may show the small party the large set's OPRF values, and so which of its own items are shared."]
may_fall_back: false
