format_version: 1
protocol: "ra18"
preset: "paper"
large_size: 65536
small_sizes: [65536]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 32768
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
  large: "s466fa41e04db88e"
  small: ["sdbb67cfcae94034"]
link:
  up: 100000000.0
  down: 100000000.0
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
  error_bound_log2: 0.0
  false_matches_log2: 2.01
  flooding_bits: null
  hashing_failure_log2: -64.55
  security_bits: 128
notes: []
may_fall_back: false
