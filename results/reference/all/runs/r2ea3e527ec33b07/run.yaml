format_version: 1
protocol: "jsz22"
preset: null
large_size: 65536
small_sizes: [1024]
synthetic: true
item_bits: 128
parameters:
  hashing.bins: 75387
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
threads:
  large: 1
  small: 1
sets:
  large: "s683750e2ca549fc"
  small: ["s92da1032a332e6d"]
link:
  up: 10000000.0
  down: 10000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "36e347d85c0e1d69e2ffa3542ccb04c5a8b76d0f0c501b41f7b92c26277362e5"
  protocol: "6a1df7d20f21ae905c27a79be340b86d8a43804699d2d306cd86a29a09480f5b"
result: "union"
output_party: "large"
guarantees:
  circuit_privacy: null
  error_bound_log2: -42.14
  false_matches_log2: -43.31
  flooding_bits: null
  hashing_failure_log2: -43.0
  security_bits: 128
notes: []
may_fall_back: false
