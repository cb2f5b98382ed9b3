"""One module for each problem: its Φ, its Δ and its three inferences."""
