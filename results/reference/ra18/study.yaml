# The study as psilab resolved it. To run it, put the files that it names beside it.
title: Faster unbalanced set intersection (ra18), measured again
seed: 1
repeats: 1
defaults:
  sets: {item_bits: 32}
  model_above: 1 min
experiments:
  headline:
    label: The runs behind the paper's claims
    compare_with: [ra18-table1, ra18-table2]
    repeats: 5
    sets: {large: 2^24, small: 5535}
    cases:
    - {protocol: ra18, preset: paper}
    - {protocol: psz16, hashing.functions: 3}
    sweep:
      network: [ra18-wan-100, ra18-wan-1]
  unbalanced:
    label: A large set against a small one
    compare_with: [ra18-table1, ra18-table2]
    cases:
    - {protocol: ra18, preset: paper}
    - {protocol: baldi}
    - {protocol: psz16, hashing.functions: 3}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [5535, 11041]
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
  clr17:
    label: The rival from FHE
    compare_with: [ra18-table1, ra18-table2]
    protocol: clr17
    cases:
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^24, small: 11041}
      options: {partitions: 64, window: 3}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 256, window: 1}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    sweep:
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
  balanced:
    label: Sets of one size
    compare_with: [ra18-table4]
    cases:
    - {sets.large: 2^8, sets.small: 2^8}
    - {sets.large: 2^12, sets.small: 2^12}
    - {sets.large: 2^16, sets.small: 2^16}
    - {sets.large: 2^20, sets.small: 2^20}
    - {sets.large: 2^24, sets.small: 2^24}
    sweep:
      protocol: [ra18, dh, psz16]
      preset: [paper, auto]
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
    exclude:
    - {protocol: ra18, preset: auto}
    - {protocol: dh, preset: paper}
    - {protocol: psz16, preset: paper}
  kiss17:
    label: The rival with a Bloom filter
    compare_with: [ra18-kiss17]
    network: {bandwidth: 1 Gbit/s, rtt: 0.2 ms}
    sets: {large: 2^20, small: 5535}
    cases:
    - {protocol: kiss17, preset: paper}
    - {protocol: kiss17, preset: paper-strict}
    - protocol: ra18
      preset: paper
      hashing: {bins: 2^16, bucket_size: 17, fingerprint_bits: 16}
    - protocol: ra18
      preset: paper
      hashing: {bins: 2^18, bucket_size: 5, fingerprint_bits: 32}
  false-positives:
    label: The filter's false positives
    kind: filter
    compare_with: [ra18-table3]
    hashing: {bucket_size: 3, fingerprint_bits: 16}
    trials: 2^24
    sweep:
      items: [2^8, 2^12, 2^16, 2^20, 2^24]
  updates:
    label: Updates between queries
    protocol: ra18
    preset: paper
    network: wan-100
    sets: {large: 2^20, small: 5535}
    queries: 4
    cases:
    - options.updates: {insertions: 100, deletions: 100}
    - options.updates: {insertions: 10000, deletions: 10000}
    - options.updates: {insertions: 200000, deletions: 0}
  everyone:
    label: Every protocol at 2⁻⁴⁰
    network: ra18-wan-100
    sets: {large: 2^20, small: 5535}
    sweep:
      protocol: [ra18, kiss17, baldi, dh, kkrt16, psz16, pssz15, rr22, apsi]
