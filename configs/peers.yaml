# psilab's protocols beside other people's libraries.
# The libraries are installed on first use. One that cannot run on this machine is skipped, with the reason.
title: "The field today: psilab's protocols beside other people's libraries"
repeats: 5

defaults:
  network: loopback
  threads: 1
  sets: {item_bits: 128}
  timeout: 10 min

experiments:
  polynomial:
    label: Microsoft APSI's parameters 1M-5535
    sets: {large: 2^20, small: 5535}
    cases:
      - {protocol: ms-apsi, options.parameters: 1M-5535}
      - {protocol: spu-apsi, options.parameters: 1M-5535}
      - protocol: apsi                   # what `options.parameters: 1M-5535.json` resolves to
        hashing: {functions: 3, bins: 8192}
        fhe: {ring_degree: 8192, coeff_bits: [56, 56, 24, 24], plain_modulus: 1785857}
        options: {item_slots: 4, partitions: 6, low_degree: 8, powers: [1, 3, 4, 9, 27]}

  transfers:
    label: PSI from oblivious transfer
    sets: {large: 2^20, small: 2^20}
    cases:
      - {protocol: spu-rr22, options.mode: fast}
      - {protocol: spu-rr22, options.mode: low-traffic}
      - {protocol: spu-kkrt}
      - {protocol: kkrt16}
      - {protocol: rr22}

  diffie-hellman:
    label: Diffie-Hellman PSI
    sets: {large: 2^15, small: 2^15}
    cases:
      - {protocol: spu-ecdh}
      - {protocol: dh, options.mask_bits: 96}    # as many as spu-ecdh compares

  filter:
    label: One download of the large set, then queries
    sets: {large: 2^16, small: 5535}
    cases:
      - {protocol: openmined}
      - {protocol: ra18}

  labels:
    label: PSI with a label for each match
    repeats: 1                           # the peer's set-up takes minutes
    result: labels
    network: wan-10
    sets: {large: 2^18, small: 1024, value_bytes: 32}
    sweep:
      protocol: [spu-apsi, apsi, ra18]

  unions:
    label: Private set union, for which no library is packaged
    sets: {large: 2^18, small: 2^18}
    sweep:
      protocol: [mqrpmt, jsz22]

  links:
    label: Our protocols from slow links to fast ones
    network: {rtt: 40 ms}
    model_above: 1 min
    sets: {large: 2^18, small: 256}
    sweep:
      protocol: [apsi, cm25, ra18, rr22]
      network.bandwidth: [1 Mbit/s, 10 Mbit/s, 100 Mbit/s, 1 Gbit/s]

  store:
    kind: okvs
    label: Failures of rr22's key-value store
    hashing: {bins: 4096}
    trials: 4096
    sweep:
      items: [3700, 3900, 4000, 4020, 4040, 4060]
