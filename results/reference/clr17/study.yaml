# The study as psilab resolved it. To run it, put the files that it names beside it.
title: Set intersection from homomorphic encryption (clr17), measured again
seed: 1
repeats: 1
defaults:
  protocol: clr17
  sets: {item_bits: 32}
  threads: {large: 1, small: 1}
  extrapolate: true
  network: clr17-lan
  model_above: 1 min
experiments:
  headline:
    label: The runs behind the paper's claims
    compare_with: [clr17-table3, clr17-table5]
    repeats: 5
    fidelity: emulated
    sets: {large: 2^24, small: 5535}
    cases:
    - preset: SEAL8192-1
      options: {partitions: 128, window: 2}
    - {protocol: psz16, hashing.functions: 3}
  rows:
    label: The rows of Tables 3 and 4
    compare_with: [clr17-table2, clr17-table3, clr17-table4, clr17-table5]
    cases:
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 256, window: 1}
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
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 64, window: 3}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 128, window: 1}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 64, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 128, window: 1}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 64, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 16, window: 1}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 4, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 32, window: 1}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 8, window: 3}
    sweep:
      threads.large: [1, 4, 16, 64]
  slow-links:
    label: Table 5's rows on slower links
    compare_with: [clr17-table5]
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
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 64, window: 3}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 16, window: 1}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    sweep:
      network: [clr17-wan-100, clr17-wan-10, clr17-wan-1]
      threads.large: [1, 4]
  rivals:
    label: The rivals from oblivious transfer
    compare_with: [clr17-table5]
    hashing: {functions: 3}
    cases:
    - {protocol: kkrt16}
    - {protocol: psz16}
    - protocol: psz16
      threads: {large: 4, small: 4}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [5535, 11041]
      network: [clr17-lan, clr17-wan-100, clr17-wan-10, clr17-wan-1]
  auto:
    label: Our own parameters, and the successor
    sets: {small: 5535}
    sweep:
      protocol: [clr17, apsi]
      sets.large: [2^16, 2^20]
      network: [wan-100, wan-1]
  clr17-8192:
    kind: cuckoo
    label: Cuckoo failures at 8,192 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 8192, max_evictions: 150}
    trials: 2^20
    sweep:
      items: [5535, 6000, 6350, 6500, 6600, 6700, 6800, 6900, 7000]
  clr17-16384:
    kind: cuckoo
    label: Cuckoo failures at 16,384 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 16384, max_evictions: 150}
    trials: 2^18
    sweep:
      items: [11041, 12400, 12800, 13000, 13200, 13400, 13600, 13800]
  clr17-bins:
    kind: bin-load
    label: Bin loads at clr17's sizes
    compare_with: [clr17-table1]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [8192, 16384]
      options.failure_bits: [30, 40]
      items: [2^8, 2^12, 2^16, 2^20, 2^24, 2^28]
  published-sizes:
    kind: cuckoo
    label: The table sizes of the paper and its successor, with and without 
      distinct locations
    compare_with: [cuckoo-parameters]
    trials: 2^10
    cases:
    - items: 5535
      hashing: {functions: 3, bins: 8192, max_evictions: 150}
    - items: 11041
      hashing: {functions: 3, bins: 16384, max_evictions: 150}
    - items: 1024
      hashing: {functions: 3, bins: 1638}
    sweep:
      hashing.distinct: [false, true]
