# yaml-language-server: $schema=../docs/suite.schema.json
defaults:
  stratum: {sex: female}
cases:
  - name: support-call
    audio: [clips/greeting.flac, clips/refund.flac, clips/goodbye.flac]
    transcripts: clips/*.txt
    bounds: {speech_rate: [150, 220]}
    faults: true
  - name: male-voice
    audio: clips/reply_male.flac
    stratum: male
  - name: flattened-copy
    audio: clips/reply_flat.flac
    golden: clips/reply.flac
    marks: [xfail: its intonation is gone]
  - name: live-greeting
    audio: {fixture: synthesize, args: {line: &line "Hi there, thanks for calling. How can I help you today?"}}
    text: *line
    regime: false
    baseline: true
