"""Systems, their versions, and what each version made of a corpus."""
