"""One folder for each problem: its Φ and Δ, its inferences, and its recipe."""
