"""The word timer: a wav2vec2 CTC model, how it runs, and how its output becomes words."""
