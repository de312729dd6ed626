version: 1
defaults:
  stratum: {sex: female}
cases:
  - name: support-call
    audio: [clips/greeting.flac, clips/refund.flac, clips/goodbye.flac]
    transcripts: clips/*.txt
    golden: [clips/goodbye.flac, clips/refund.flac, clips/greeting.flac]
    metrics: [f0_mean, rhythm]
    band: [1, 99]
    bounds: {speech_rate: [150, 220]}
    tolerance: {f0_mean: 5%}
    faults: [dead_air, cut_off]
    limits: {dead_air: 2.0, cut_off: -20}
  - name: stored
    audio: clips/reply_male.flac
    regime: false
    baseline: true
    faults: true
  - name: flattened-copy
    audio: clips/reply_flat.flac
    golden: clips/reply.flac
    marks: [xfail: its intonation is gone]
