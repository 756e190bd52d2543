"""Times the textbook unscented KTD-Q step in NumPy, on a problem that benches/unscented.rs writes."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
KAPPA = 1.0


class Filter:
    """KTD-Q on one block of weights for each act, from a standard normal prior."""

    def __init__(self, acts: int, features: int, discount: float, noise: float) -> None:
        width = acts * features
        self.acts, self.discount, self.noise = acts, discount, noise
        self.mean: Array = np.zeros(width)
        self.covariance: Array = np.eye(width)
        self.weights: Array = np.full(2 * width + 1, 0.5 / (width + KAPPA))
        self.weights[0] *= 2 * KAPPA

    def step(self, state: Array, act: int, reward: float, following: Array) -> None:
        """One Cholesky factorisation, and all 2p + 1 sigma points evaluated at once."""
        width = len(self.mean)
        columns = np.linalg.cholesky((width + KAPPA) * self.covariance).T
        offsets = np.vstack([np.zeros(width), columns, -columns])
        points = (self.mean + offsets).reshape(-1, self.acts, len(state))
        future = (points.reshape(-1, len(state)) @ following).reshape(-1, self.acts)
        predictions = points[:, act] @ state - self.discount * future.max(axis=1)

        expected = self.weights @ predictions
        gaps = predictions - expected
        variance = self.weights @ gaps**2 + self.noise
        gain = (self.weights * gaps) @ offsets / variance
        self.mean += gain * (reward - expected)
        self.covariance -= np.outer(gain * variance, gain)


def vector(features: list[float]) -> Array:
    """Features are single-precision numbers."""
    return np.array(features, dtype=np.float32).astype(np.float64)


def main() -> None:
    problem = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    transitions = [
        (vector(one["state"]), one["act"], one["reward"], vector(one["next"]))
        for one in problem["transitions"]
    ]
    features = len(transitions[0][0])
    rounds = []
    for _ in range(problem["rounds"]):
        ktd = Filter(problem["acts"], features, problem["discount"], problem["noise"])
        start = time.perf_counter()
        for transition in transitions:
            ktd.step(*transition)
        rounds.append((time.perf_counter() - start) / len(transitions))
    name = f"NumPy {np.__version__}"
    print(json.dumps({"seconds": min(rounds), "weights": ktd.mean.tolist(), "name": name}))


if __name__ == "__main__":
    main()
