format_version: 1
protocol: "ra18"
preset: "paper"
large_size: 1048576
small_sizes: [11041]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 524288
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
  large: "sef93909b72a2093"
  small: ["s9b1e188e0c4e9ee"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "c276324c67096edfaaf95f596c48ad1b0592bb868176236c87d0b044783895ce"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -0.56
  false_matches_log2: -0.56
  flooding_bits: null
  hashing_failure_log2: -76.29
  security_bits: 128
notes: []
may_fall_back: false
