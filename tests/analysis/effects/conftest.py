import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def trials():
    """Simulated: 16 people by 48 items. Rare words take 10% longer, and related primes 5% less."""
    rng = np.random.default_rng(1)
    p, i = np.indices((16, 48)).reshape(2, -1)
    prime = np.array(["neutral", "related", "unrelated"])[(p + i // 2) % 3]
    logs = 6.3 + 0.1 * (i % 2) - 0.05 * (prime == "related") + rng.normal(0, 0.12, len(p))
    logs += rng.normal(0, 0.15, 16)[p] + rng.normal(0, 0.03, 48)[i]
    return pd.DataFrame(
        {
            "participant": [f"p{n:02}" for n in p],
            "item": [f"w{n:02}" for n in i],
            "frequency": np.where(i % 2, "low", "high"),
            "prime": prime,
            "rt": np.exp(logs).round(),
            "correct": (rng.random(len(p)) > 0.06 + 0.08 * (i % 2)).astype(int),
        }
    )
