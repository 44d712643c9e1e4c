# A mail gateway checks each message's links against a vendor's denylist: one set-up, then many small queries.
title: A URL denylist

experiments:
  lookups:
    label: 100 messages of 8 links each
    sets: {small: 8, overlap: 0.125}
    queries: 100
    fidelity: modelled # so that the slow links cost no waiting
    network: {rtt: 20 ms}
    sweep:
      protocol: [cm25, ra18, apsi]
      sets.large: [10000, 100000, 500000]
      network.bandwidth: [1 Mbit/s, 30 Mbit/s, 1 Gbit/s]
