"""What changed between two outputs, word by word."""
