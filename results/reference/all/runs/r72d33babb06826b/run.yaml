format_version: 1
protocol: "ra18"
preset: "paper"
large_size: 256
small_sizes: [256]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 370
  hashing.bucket_size: 3
  hashing.fingerprint_bits: 16
  hashing.load: 0.6666666666666666
  options.group: "gls254"
  options.updates.deletions: 0
  options.updates.insertions: 0
threads:
  large: 1
  small: 1
sets:
  large: "s8f459968683d1dd"
  small: ["safb1a9d9b2eba98"]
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
  protocol: "fd77a47088287dbd375964d1c2afcc2fc989b1e4d91070a8db90973f8a5aee4e"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -7.53
  false_matches_log2: -7.53
  flooding_bits: null
  hashing_failure_log2: -43.08
  security_bits: 128
notes: []
may_fall_back: false
