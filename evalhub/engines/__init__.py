"""MT engines that EvalHub can ask for translations."""
