"""What the prover knows of each subject: lemmas, and a few procedures."""
