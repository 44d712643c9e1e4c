format_version: 1
protocol: "ra18"
preset: "paper"
large_size: 4096
small_sizes: [4096]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 2048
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
  large: "s4e01d2f6039a523"
  small: ["sd956c9a6ccd14d8"]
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
  protocol: "c276324c67096edfaaf95f596c48ad1b0592bb868176236c87d0b044783895ce"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -1.99
  false_matches_log2: -1.99
  flooding_bits: null
  hashing_failure_log2: -44.56
  security_bits: 128
notes: []
may_fall_back: false
