format_version: 1
protocol: "dopsi"
preset: null
large_size: 16
small_sizes: [4]
synthetic: true
item_bits: 64
parameters:
  fhe.ring_degree: 256
  fhe.security: "none"
  fhe.towers: 10
  hashing.bins: 16
  hashing.functions: 3
  options.merge: 1
  options.npm: "exact"
held_sizes: [16, 16]
servers: [{"count": 2, "large_size": 16, "slowdown": 1.0}]
dropouts: 0
extrapolate: false
fanout: null
live_servers: 2
threshold: 2
topology: "star"
links:
  leader:
    up: null
    down: null
    rtt: 0.0
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  client:
    up: null
    down: null
    rtt: 0.0
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  servers: [{"count": 2, "link": {"up": null, "down": null, "rtt": 0.0, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}}]
threads:
  large: 1
  small: 1
sets:
  large: "s5170c019ecff5e7"
  small: ["s37090710fed8cab"]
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
  protocol: "61ca0e86f561334a7d42d7566cd1eeb622341caa862c4b1487692e7cb8d25ad6"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -43.97
  false_matches_log2: null
  flooding_bits: 40
  hashing_failure_log2: -44.0
  noise_headroom_bits: 51
  security_bits: 0
notes: ["fhe.security is none: this ring is insecure, and its times say nothing of a secure one."]
figures:
  ciphertext_bytes: 38400
  depth: 19
  modulus_bits: 600
  plain_modulus: 65537
  query_tables: 2
  table_columns: 16
disk_bytes: 307200
may_fall_back: false
