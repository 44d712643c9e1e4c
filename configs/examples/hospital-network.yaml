# A researcher asks which of 500 patients some hospital of a network has seen.
#
# With DO-PSI the hospitals leave encrypted records with servers, and the researcher does not learn which
# hospital matched. Asking each hospital in turn is far cheaper, but shows that, and needs them all online.
title: A hospital network

defaults:
  servers: 16
  sets: {small: 500}
  fidelity: modelled # so that the slow links cost no waiting
  network: {rtt: 30 ms}

experiments:
  patients:
    label: DO-PSI, or each of 16 hospitals in turn
    cases:
      - {protocol: dopsi, topology: tree, live_servers: 1, extrapolate: true}
      - {protocol: ra18}
      - {protocol: clr17}
    sweep:
      sets.large: [5000, 200000]
      network.bandwidth: [10 Mbit/s, 100 Mbit/s, 1 Gbit/s]
