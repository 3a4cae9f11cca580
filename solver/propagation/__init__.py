"""The first stage: what the rules' constraints plainly imply."""
