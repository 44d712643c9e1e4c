format_version: 1
protocol: "kkrt16"
preset: null
large_size: 1048576
small_sizes: [5535]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 6442
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.mask_bits: 74
threads:
  large: 1
  small: 1
sets:
  large: "sef93909b72a2093"
  small: ["s59ab0f03414bb41"]
link:
  up: 100000000.0
  down: 100000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "90b6debc5503ebb21021a3edfce9d3ce1e5dcb3e960435edfc193a3efdef40de"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -41.13
  false_matches_log2: -41.56
  flooding_bits: null
  hashing_failure_log2: -43.09
  security_bits: 128
notes: []
may_fall_back: false
